import { z } from "zod";
import { availability } from "../../catalog/schema/availability.js";
import {
  choice,
  complain,
  count,
  expression,
  flag,
  label,
  listOf,
  mapOf,
  object,
  oneOrMany,
  positiveCount,
  scalarText,
  text,
} from "../../catalog/schema/primitives.js";
import { toolRulesSchema } from "../../catalog/schema/tools.js";
import { ERROR_CLASSES } from "../../model/failure.js";
import { isName, NAME_RULE } from "../../operations/fields.js";

export const CASE_STATUSES = [
  "COMPLETED",
  "AWAITING_CONFIRMATION",
  "WAITING_HUMAN",
  "REQUIRES_REVIEW",
  "IN_DOUBT",
  "DENIED",
  "NO_PLAN",
  "FAILED",
] as const;
export type CaseStatus = (typeof CASE_STATUSES)[number];

const name = label.transform((given, context) =>
  isName(given) ? given : complain(context, NAME_RULE, { hint: "Shorten it." }),
);

/** Written as the catalog writes one. */
const time = text.transform((validFrom, context) => {
  const at = availability.safeParse({ validFrom }).data?.validFrom;
  const hint = "For example: 2030-01-31T18:00:00-03:00";
  return at ?? complain(context, "must be a date, or a date and time with its offset", { hint });
});

const values = mapOf(z.unknown());
const errorClass = choice(ERROR_CLASSES);

const replySchema = object({
  when: expression.describe("An expression over the call's `facts` and `item`. Default: any call."),
  times: positiveCount.describe("How many calls it answers. Default: all."),
  result: z.unknown(),
  failure: errorClass,
  status: z.int().min(200).max(599).describe("For an `http` handler. Default 200."),
  headers: mapOf(scalarText).describe("For an `http` handler."),
})
  .partial()
  .transform((reply, context) => {
    const answers = "result" in reply || reply.status !== undefined;
    if (answers !== (reply.failure !== undefined)) return reply;
    return complain(context, "must have either a `result` or a `failure`", { hint: "A `status` counts as a result." });
  });

const expectSchema = object({
  status: choice(CASE_STATUSES),
  roles: oneOrMany(name).describe(
    "The roles that the last confirmation asked for. Empty if it asked only the requester.",
  ),
  writes: oneOrMany(text).describe("The writes that took effect, or may have."),
  plan: oneOrMany(text).describe("The capabilities of the first plan."),
  constraintId: text.describe("The guard or constraint that said no."),
  policyId: text.describe("The `@id` of a policy that denied it."),
  code: text.describe("The code of its error, such as CONSTRAINT_UNKNOWN."),
  undecided: flag.describe(
    "A rule could not be evaluated, or a step could not use its data. Otherwise that fails the case.",
  ),
  outputs: z.unknown().describe("Part of the goal's outputs, or of the tool's result."),
  items: object({ completed: count, diverted: count, refused: count, failed: count, review: count, pending: count })
    .partial()
    .describe("Under `each`: how many items ended each way."),
  firstWriteAt: time.describe("When the first write was sent."),
}).partial();

const settingSchema = object({
  goal: text,
  tool: text,
  settings: toolRulesSchema.describe("What the tool's server or program says of it."),
  input: values,
  user: name,
  roles: oneOrMany(name),
  tenant: name,
  agent: flag,
  afterUntrusted: flag.describe("The agent has read the result of an untrusted tool."),
  now: time,
  totals: mapOf(count).describe("By total: what other writes have used."),
  results: values.describe("By capability or tool: what its handler returns."),
  failures: mapOf(errorClass).describe("By capability or tool: how its handler fails."),
  replies: mapOf(listOf(replySchema)).describe("By capability or tool: answers that vary from call to call."),
}).partial();

export const caseSchema = object({
  name: label,
  ...settingSchema.shape,
  approve: oneOrMany(object({ user: name, roles: oneOrMany(name).optional() })).optional(),
  expect: expectSchema,
});

export const testFileSchema = object({
  defaults: settingSchema.describe("What each case has unless it says otherwise.").optional(),
  cases: z.array(caseSchema).min(1),
});

export type Reply = z.output<typeof replySchema>;
export type Expectation = z.output<typeof expectSchema>;
/** What a case and a file's `defaults` can both say. */
export type Setting = z.output<typeof settingSchema>;
export type WrittenCase = z.output<typeof caseSchema>;

/** The text of schema/test.schema.json, for editors. */
export function publishedTestSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(testFileSchema, { io: "input", unrepresentable: "any", target: "draft-7" }), null, 2)}\n`;
}
