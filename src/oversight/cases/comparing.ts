import { formatPath, type Key } from "../../catalog/place.js";
import { isPlainObject } from "../../catalog/schema/primitives.js";
import { canonicalText } from "../../model/codec.js";
import { sentence } from "../../model/text.js";
import { parseTimestamp } from "../../policy/cel/time.js";
import { sortedDistinct } from "../../policy/combination.js";
import { type Ending, messagesOf } from "./ending.js";
import type { Difference } from "./report.js";
import type { Expectation } from "./schema.js";
import { capabilitiesOf, isOrderOf } from "./sequence.js";

export function differencesOf(expect: Expectation, ending: Ending): Difference[] {
  const differences: Difference[] = [];
  const differs = (key: string, expected: unknown, actual: unknown): void => {
    differences.push(actual === undefined ? { key, expected } : { key, expected, actual });
  };
  function compare(path: readonly Key[], expected: unknown, actual: unknown): void {
    if (isPlainObject(expected) && isPlainObject(actual)) {
      for (const [key, part] of Object.entries(expected))
        compare([...path, key], part, Object.hasOwn(actual, key) ? actual[key] : undefined);
    } else if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
      for (const [index, part] of expected.entries()) compare([...path, index], part, actual[index]);
    } else if (!isSame(expected, actual)) {
      differs(formatPath(path), expected, actual);
    }
  }

  const { status, roles, constraintId, policyId, code, undecided, outputs, items, firstWriteAt } = expect;
  if (status !== undefined && !ending.statuses.includes(status)) differs("status", status, ending.statuses[0]);
  if (roles !== undefined && !isSame(sortedDistinct(roles), ending.roles && sortedDistinct(ending.roles)))
    differs("roles", roles, ending.roles);
  for (const key of ["writes", "plan"] as const) {
    const expected = expect[key];
    if (expected !== undefined && !isOrderOf(ending[key], expected))
      differs(key, expected, capabilitiesOf(ending[key]));
  }
  if (constraintId !== undefined && !ending.constraintIds.includes(constraintId))
    differs("constraintId", constraintId, ending.constraintIds[0]);
  if (policyId !== undefined && !ending.policyIds?.includes(policyId))
    differs("policyId", policyId, ending.policyIds?.[0]);
  if (code !== undefined && !ending.codes?.includes(code)) differs("code", code, ending.codes?.[0]);
  if (undecided !== undefined && undecided !== Boolean(ending.undecided?.length))
    differs("undecided", undecided, !undecided);
  if (outputs !== undefined) compare(["outputs"], outputs, ending.outputs);
  for (const [outcome, count] of Object.entries(items ?? {}))
    compare(["items", outcome], count, ending.items && (ending.items[outcome as keyof typeof items] ?? 0));
  if (firstWriteAt !== undefined) compare(["firstWriteAt"], isoTime(firstWriteAt), isoTime(ending.firstWriteAt));
  return differences;
}

/** These also stand for a plain no, so to expect one is not to expect a slip. */
const AMBIGUOUS = ["POLICY_DENIED", "BUSINESS_RULE"];

/** What could not be evaluated, unless the case expects just that. */
export function slipsIn(expect: Expectation, { undecided = [] }: Ending): string[] {
  if (expect.undecided) return [];
  const unexpected = undecided.filter(({ code }) => code !== expect.code || AMBIGUOUS.includes(code));
  const hint = "Check the case's input and results, or expect `undecided: true`.";
  return messagesOf(unexpected).map((message) => `${sentence(message)} ${hint}`);
}

/** YAML has no form for a timestamp but text. */
function isSame(expected: unknown, actual: unknown): boolean {
  if (actual instanceof Date && typeof expected === "string")
    return parseTimestamp(expected)?.getTime() === actual.getTime();
  return actual !== undefined && canonicalText(expected) === canonicalText(actual);
}

function isoTime(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}
