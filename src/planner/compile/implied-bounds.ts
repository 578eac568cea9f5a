import type { Constraint } from "../../model/constraint.js";
import { memoise } from "../../model/memoise.js";
import { type Conjunct, conjunctsOf } from "../../policy/cel/conjuncts.js";
import type { Candidate } from "../allow/candidate.js";
import { toleranceAt } from "../search/tolerance.js";
import type { Situation } from "../situation.js";

/** What hard whole-plan constraints demand, in terms that search can prune by. The constraints are still judged. */
export interface ImpliedBounds {
  /** Inclusive, and for the rest of the run. */
  maxCost: number;
  maxLatency: number;
  /** Capability ids that the rest of the plan must hold. */
  required: string[];
  /** Those that it must not. */
  banned: ReadonlySet<string>;
  /** Absent if no single step can break a constraint. */
  rulesOut?: (candidate: Candidate) => boolean;
}

const conjunctsIn = memoise(({ expression }: Constraint) => conjunctsOf(expression));

export function impliedBounds({ progress }: Situation, constraints: readonly Constraint[]): ImpliedBounds {
  const conjuncts = constraints.filter(({ hard }) => hard).flatMap(conjunctsIn);
  const members = (isIn: boolean): string[] =>
    conjuncts.flatMap((test) =>
      "isIn" in test && test.path === "plan.capabilityIds" && test.isIn === isIn ? test.member : [],
    );
  const banned = new Set(members(false));
  const confidences = conjuncts.filter(({ path }) => path === "plan.confidence");
  const rulesOut = ({ id, price, verifier }: Candidate): boolean =>
    banned.has(id) ||
    confidences.some((test) => isTooLow(price.confidence, test)) ||
    (verifier !== undefined && rulesOut(verifier));
  return {
    maxCost: ceilingOf(conjuncts, "plan.cost") - (progress?.costSpent ?? 0),
    maxLatency: ceilingOf(conjuncts, "plan.latencyMs"),
    required: [...new Set(members(true))].filter((id) => !progress?.done.includes(id)),
    banned,
    rulesOut: banned.size + confidences.length > 0 ? rulesOut : undefined,
  };
}

function ceilingOf(conjuncts: readonly Conjunct[], path: string): number {
  let ceiling = Infinity;
  for (const test of conjuncts) {
    if (test.path !== path || !("number" in test) || test.comparison.startsWith(">")) continue;
    // Search allows a tolerance over a bound, so a strict one lies two of them lower.
    ceiling = Math.min(ceiling, test.comparison === "<" ? test.number - 2 * toleranceAt(test.number) : test.number);
  }
  return ceiling;
}

function isTooLow(confidence: number, test: Conjunct): boolean {
  if (!("number" in test) || test.comparison.startsWith("<")) return false;
  return test.comparison === ">" ? confidence <= test.number : confidence < test.number;
}
