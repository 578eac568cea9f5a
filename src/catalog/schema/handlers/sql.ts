import { z } from "zod";
import type { SqlHandler } from "../../../model/sql-handler.js";
import { outlineOf } from "../../../model/sql-statement.js";
import { CALL_VARIABLES, templatesAt } from "../../snippet.js";
import { complain, count, data, listOf, object, positiveCount, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

/** The others control the transaction or the session, or change things that no count of rows could bound. */
const VERBS = ["SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH", "CALL", "VALUES", "TABLE", "EXPLAIN", "SHOW"];

const fields = object({
  service: text.describe("The id of a service whose URL is a PostgreSQL database's."),
  query: text.describe("One statement, with $1, $2 and so on for values. It is not a template."),
  params: listOf(data).describe("The values of $1, $2 and so on. Strings are templates.").optional(),
  rows: z
    .union([count, object({ max: count })])
    .describe("How many rows it must change, or { max }. Any other count is rolled back. A write must state it.")
    .optional(),
  maxResponseBytes: positiveCount.describe("The call fails if its rows are larger than this.").optional(),
});

function load({ params = [], ...given }: z.output<typeof fields>, context: z.RefinementCtx): SqlHandler {
  const { verb, isSeveral, parameters } = outlineOf(given.query);
  const path = ["query"];
  const unused = params.findIndex((_, index) => !parameters.has(index + 1));
  const missing = [...parameters].find((number) => number < 1 || number > params.length);
  if (given.query.includes("${")) {
    const hint = 'Write $1 in its place, and give the value in `params`: ["${facts.id}"]';
    complain(context, "is never a template, so it cannot hold ${", { hint, path });
  } else if (isSeveral) {
    complain(context, "must be one statement", { hint: "Join them with WITH, or give each a capability.", path });
  } else if (!VERBS.includes(verb)) {
    const hint = `Rumo opens and ends the transaction. The statement may start with ${VERBS.join(", ")}.`;
    complain(context, verb === "" ? "holds no statement" : `cannot start with ${verb}`, { hint, path });
  } else if (missing !== undefined) {
    const hint = "Give one entry in `params` for each of $1, $2 and so on.";
    complain(context, `uses $${missing}, for which \`params\` has no value`, { hint, path });
  } else if (unused >= 0) {
    const hint = "Remove it, or use it. A parameter stands outside quotes.";
    complain(context, `is not used: the query has no $${unused + 1}`, { hint, path: ["params", unused] });
  }
  return { kind: "sql", ...given, params };
}

export const sql = {
  schema: fields.transform(load).describe("One statement on PostgreSQL. The result is { rowCount, rows }."),
  writes: () => "by default",
  snippets: ({ params }) => templatesAt(params, ["params"], CALL_VARIABLES),
} satisfies HandlerKind<SqlHandler>;
