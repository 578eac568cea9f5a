import { z } from "zod";
import { name, type ValuesOf } from "./fields.js";

const TIME_RULE = "must be a time, such as 2026-03-25 or 2026-03-25T14:30:00Z";
const written = z.union([name, z.number()], TIME_RULE);

export const periodFields = {
  /** Epoch milliseconds, a `Date` or ISO 8601. It selects what began from then on. */
  since: timeField("What began from then on: ISO 8601, or epoch ms."),
  /** It selects what began before then. */
  until: timeField("What began before then."),
};

export type Period = ValuesOf<typeof periodFields>;

function timeField(description: string): z.ZodOptional<z.ZodType<string | number | Date>> {
  const asWritten = (time: unknown): unknown => (time instanceof Date ? time.getTime() : time);
  return z.preprocess(asWritten, written).describe(description).optional();
}
