import type { CatalogSource } from "../../catalog/load.js";
import { judgedByHandler, type ValuesOf, wholeNumber } from "../../operations/fields.js";
import type { Identity } from "../../operations/identity.js";
import { operation } from "../../operations/operation.js";
import { periodFields } from "../../operations/period.js";

const replayFields = {
  ...periodFields,
  /** The catalog to try: a path, or an object of the file's shape. Default: the one in force. */
  catalog: judgedByHandler<CatalogSource>().optional(),
  /** The most changed decisions to list. The rest are counted. Default 1000. */
  limit: wholeNumber(0).optional(),
};

export type ReplayOptions = Identity & ValuesOf<typeof replayFields>;

export const replayOperations = {
  /**
   * Judges recorded decisions again under a catalog, in order, and says which would change. It calls nothing.
   * @example const { changed, unknown } = await rumo.replay({ catalog: "new.yaml", since: "2026-03-01" });
   */
  replay: operation({
    // It has no route: a catalog names files and code, which no request may make a service load.
    input: replayFields,
    load: async () => (await import("./replaying.js")).replay,
  }),
};
