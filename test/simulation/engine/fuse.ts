import type { Catalog } from "../../../src/model/catalog.js";
import type { World } from "../../../src/runtime/session.js";
import { ensure } from "../violation.js";

const MOST_LOOKS = 50_000;

/** Breaks an endless loop inside the machine, which no timer could: each turn of one looks at the catalog. */
export class Fuse {
  private looks = 0;

  around({ catalog, policy }: World): World {
    const look = (): Catalog => {
      ensure(++this.looks < MOST_LOOKS, "settles", "the machine loops");
      return catalog;
    };
    return {
      policy,
      get catalog(): Catalog {
        return look();
      },
    };
  }

  reset(): void {
    this.looks = 0;
  }
}
