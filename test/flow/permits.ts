import type { HandlerContext } from "../../src/index.js";

interface PermitInput {
  permitId: number;
}

export interface Changes {
  get?: object;
  release?: object;
  each?: object;
  /** Of the goal that each item takes. */
  goal?: object;
  /** Of the goal that a refused item takes. */
  otherwise?: object;
  /** Further capabilities. */
  more?: readonly object[];
  catalog?: object;
}

export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
export const sorted = (ids: readonly number[]): number[] => [...ids].sort((a, b) => a - b);

/** A system of numbered permits that records what is done to it, and a catalog that releases them all. */
export class Permits {
  list: unknown;
  readonly ineligible = new Set<number>();
  readonly released: number[] = [];
  readonly queued: number[] = [];
  readonly batches: number[][] = [];
  readonly keys: (readonly string[])[] = [];

  read: (id: number) => unknown = (id) => ({ ok: !this.ineligible.has(id) });
  answer: (ids: number[]) => unknown = (ids) => this.apply(ids);

  constructor(count: number) {
    this.list = range(count).map((id) => ({ id }));
  }

  get sizes(): number[] {
    return this.batches.map((batch) => batch.length);
  }

  apply(ids: readonly number[]): object[] {
    this.released.push(...ids);
    return ids.map((id) => ({ id }));
  }

  catalog(changes: Changes = {}): object {
    const resource = "permit/${facts.permitId}";
    const get = ({ permitId }: PermitInput): unknown => this.read(permitId);
    const queue = ({ permitId }: PermitInput): number => this.queued.push(permitId);
    const check = ({ permitId }: PermitInput): boolean => this.released.includes(permitId);
    const batch = { maxSize: 100, run: this.releaseBatch };
    const each = { in: "permits", with: { permitId: "item.id" }, goal: "one", else: "review", batch: 5 };
    return {
      capabilities: [
        { id: "list", effect: "read", provides: ["permits"], run: () => this.list },
        { id: "get", effect: "read", requires: ["permitId"], provides: ["permit"], resource, run: get, ...changes.get },
        {
          id: "release",
          requires: ["permitId"],
          provides: ["released"],
          effect: "write",
          resource,
          batch,
          ...changes.release,
        },
        { id: "check", effect: "read", requires: ["permitId"], expect: "result", run: check },
        { id: "unrelease", requires: ["permitId"], run: this.unrelease },
        { id: "queue", requires: ["permitId"], provides: ["queued"], run: queue },
        ...(changes.more ?? []),
      ],
      constraints: [
        {
          id: "eligible",
          before: "release",
          expression: "facts.permit.ok",
          message: "${facts.permitId} is not eligible.",
        },
      ],
      goals: [
        { id: "all", each: { ...each, ...changes.each } },
        { id: "one", inputs: ["permitId"], achieve: ["released"], ...changes.goal },
        { id: "review", inputs: ["permitId"], achieve: ["queued"], ...changes.otherwise },
      ],
      ...changes.catalog,
    };
  }

  private readonly releaseBatch = (inputs: PermitInput[], context: HandlerContext): unknown => {
    const ids = inputs.map(({ permitId }) => permitId);
    this.batches.push(ids);
    this.keys.push(context.itemKeys ?? []);
    return this.answer(ids);
  };

  private readonly unrelease = ({ permitId }: PermitInput): void => {
    this.released.splice(this.released.indexOf(permitId), 1);
  };
}
