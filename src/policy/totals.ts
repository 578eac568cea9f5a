import { Decimal } from "../model/decimal.js";
import type { Claim, StepTotal, TotalUse } from "../model/total.js";
import { compileExpression, type Expression } from "./expression.js";
import { firstPageProblem } from "./guards.js";
import { textOf } from "./template.js";
import { firstPageBehind, type StepView } from "./view.js";

/** A claim, or why it cannot be made. Nothing while a fact that it needs is still to come. */
type Reading<Value> = Value | { problem: string } | undefined;

/** What a write asks of one of its totals. */
export function claimOn(total: StepTotal, view: StepView): Reading<Claim> {
  const by = total.by === undefined ? { value: "" } : read(total.by, view, subjectText);
  const adds =
    total.sum === undefined || !total.counts ? { value: Number(total.counts) } : read(total.sum, view, amount);
  if (by !== undefined && "problem" in by) return unreadable(total, `its \`by\` ${by.problem}`);
  if (adds !== undefined && "problem" in adds) return unreadable(total, `its \`sum\` ${adds.problem}`);
  return by && adds && { id: total.id, by: by.value, adds: adds.value };
}

function unreadable({ id }: StepTotal, why: string): { problem: string } {
  return { problem: `the total "${id}" cannot be read: ${why}.` };
}

function read<Value>(
  source: string,
  view: StepView,
  convert: (value: unknown) => { value: Value } | { problem: string },
): Reading<{ value: Value }> {
  const expression = compileExpression(source);
  const partlyRead = firstPageBehind(expression, view);
  if (partlyRead !== undefined) return { problem: `cannot be judged: ${firstPageProblem(partlyRead).slice(0, -1)}` };
  const evaluation = expression.evaluate(view.scope, view.pending);
  if (evaluation.known) return convert(evaluation.value);
  return evaluation.pending ? undefined : { problem: `could not be evaluated (${evaluation.reason})` };
}

function amount(value: unknown): { value: number } | { problem: string } {
  if (typeof value === "string") return { problem: "is a text, where a number is needed" };
  const isFit = typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
  return isFit ? { value: value + 0 } : { problem: "is not a whole number from 0 to 2^53 - 1" };
}

/** So 7 and "7" are one customer. A record could spell one subject in many ways, by the order of its keys. */
function subjectText(value: unknown): { value: string } | { problem: string } {
  const parts: unknown[] = Array.isArray(value) ? value : [value];
  if (parts.length === 0 || parts.some((part) => (part ?? "") === "")) return { problem: "has no value" };
  if (parts.some((part) => typeof part === "object" && !(part instanceof Decimal)))
    return { problem: "is not a text, a number or a list of those" };
  return { value: parts.length === 1 ? textOf(parts[0]) : JSON.stringify(parts.map(textOf)) };
}

export function expressionsOfTotal({ sum, by, counts }: StepTotal): Expression[] {
  return [counts ? sum : undefined, by].flatMap((source) => (source === undefined ? [] : compileExpression(source)));
}

/** What rules read as `totals`. A total that has nothing to do with the step is 0. */
export function figuresOf(declared: Iterable<string>, uses: readonly TotalUse[]): Record<string, number> {
  const figures: Record<string, number> = Object.create(null);
  for (const id of declared) figures[id] = 0;
  for (const { id, used, adds } of uses) figures[id] = used + adds;
  return figures;
}
