import { z } from "zod";
import { text, type ValuesOf } from "../../operations/fields.js";
import type { Identity } from "../../operations/identity.js";
import { operation } from "../../operations/operation.js";

const paths: z.ZodType<readonly string[]> = z.array(text.min(1, "must be a path"), "must be a list of paths");

const testFields = {
  /** Test files, or folders of them. Default: the catalog's folder. */
  files: paths.optional(),
};

/** Who acts is the default for the cases that do not say. */
export type TestOptions = Identity & ValuesOf<typeof testFields>;

export const caseOperations = {
  /**
   * Runs the cases in `*.test.yaml` in memory, calling no handler but `expr`. A case that fails is a result.
   * @example const { ok, cases } = await rumo.test({ files: ["refunds.test.yaml"] });
   */
  test: operation({
    local: testFields,
    load: async () => (await import("./testing.js")).test,
  }),
};
