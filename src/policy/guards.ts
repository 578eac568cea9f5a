import type { Constraint } from "../model/constraint.js";
import { kindOf } from "./cel/values.js";
import { compileExpression, type Scope } from "./expression.js";
import { compileTemplate, renderText } from "./template.js";
import { firstPageBehind, type StepView } from "./view.js";

export type Truth = { truth: "true" | "false" | "pending" } | { truth: "unknown"; reason: string };

export type GuardVerdict =
  { truth: "true" | "pending" } | { truth: "false" | "unknown"; constraintId: string; message: string };

const TRUE = Object.freeze({ truth: "true" });
const FALSE = Object.freeze({ truth: "false" });
const PENDING = Object.freeze({ truth: "pending" });

/** `pending` only where a fact still to come could change the answer. */
export function judgeCondition(source: string, scope: Scope, pending?: ReadonlySet<string>): Truth {
  const evaluation = compileExpression(source).evaluate(scope, pending);
  if (!evaluation.known) return evaluation.pending ? PENDING : { truth: "unknown", reason: evaluation.reason };
  if (typeof evaluation.value === "boolean") return evaluation.value ? TRUE : FALSE;
  return { truth: "unknown", reason: `it gives ${kindOf(evaluation.value)}, not true or false` };
}

/** A condition that holds a write back. What it looks for may be on a page that was not read. */
export function judgeOnWholeLists(source: string, view: StepView): Truth {
  const partlyRead = view.firstPages && firstPageBehind(compileExpression(source), view);
  if (partlyRead !== undefined) return { truth: "unknown", reason: firstPageProblem(partlyRead) };
  return judgeCondition(source, view.scope, view.pending);
}

export function firstPageProblem(capabilityId: string): string {
  return `"${capabilityId}" read only the first page of a longer list. Give it a \`next\` that finds the other pages, or \`next: false\` if one page is meant.`;
}

/** False beats unknown, which beats pending. A soft guard stops nothing. */
export function checkGuards(view: StepView): GuardVerdict {
  let verdict: GuardVerdict = TRUE;
  for (const guard of view.capability.guards) {
    if (!guard.hard) continue;
    if (view.problem !== undefined) return undecided(guard, view.problem);
    const judged = judgeOnWholeLists(guard.expression, view);
    if (judged.truth === "false") return { truth: "false", constraintId: guard.id, message: refusal(guard, view) };
    if (verdict.truth === "unknown") continue;
    if (judged.truth === "unknown") verdict = undecided(guard, judged.reason);
    if (judged.truth === "pending") verdict = PENDING;
  }
  return verdict;
}

function undecided(guard: Constraint, reason: string): GuardVerdict {
  return { truth: "unknown", constraintId: guard.id, message: `Guard ${guard.id} could not be decided: ${reason}` };
}

function refusal(guard: Constraint, { scope, pending }: StepView): string {
  if (guard.message !== undefined && !compileTemplate(guard.message).facts.some((name) => pending.has(name))) {
    const rendered = renderText(guard.message, scope);
    if (rendered.known) return rendered.value;
  }
  return `Guard ${guard.id} does not hold: ${guard.expression}`;
}
