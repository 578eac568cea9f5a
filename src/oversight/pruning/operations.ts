import { z } from "zod";
import { amount, flag, type ValuesOf } from "../../operations/fields.js";
import type { Identity } from "../../operations/identity.js";
import { operation } from "../../operations/operation.js";

const pruneFields = {
  /** Every run that ended longer ago than this. */
  olderThanMs: amount,
  /** Only count what would go. */
  dryRun: flag.optional(),
};

export type PruneOptions = Identity & ValuesOf<typeof pruneFields>;

export const pruningOperations = {
  /**
   * Removes the tenant's old, ended runs. The journal still verifies, and their keys and calls write nothing again.
   * @example const { pruned } = await rumo.prune({ olderThanMs: 400 * 86_400_000 });
   */
  prune: operation({
    input: pruneFields,
    http: {
      id: "prune",
      method: "post",
      path: "/v1/prunings",
      access: "admin",
      scans: true,
      summary: "Remove old, ended runs",
      description: "The journal still verifies, and a key or a call that was used still writes nothing again.",
      answer: z.looseObject({
        pruned: z.int(),
        events: z.int(),
        endedBefore: z.iso.datetime(),
        needed: z.int(),
        damaged: z.int(),
      }),
    },
    load: async () => (await import("./prune.js")).prune,
  }),
};
