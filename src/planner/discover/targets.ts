import type { Goal } from "../../model/goal.js";
import { compileExpression } from "../../policy/expression.js";
import { whetherItHolds } from "../cache/questions.js";
import type { Situation } from "../situation.js";

/** What this request must reach. */
export interface Targets {
  /** The goal's facts that apply, or are assumed to. */
  outputs: readonly string[];
  /** The outputs, and the facts that decide the undecided ones. */
  facts: readonly string[];
  /** Those of `facts` that are needed however the undecided ones turn out. */
  certain: readonly string[];
  undecided: readonly { fact: string; when: string }[];
  /** Capability ids that are still owed. */
  mandatory: readonly string[];
}

export function targetsOf(situation: Situation): Targets {
  const { goal, progress } = situation;
  const outputs = new Set<string>();
  const certain = new Set<string>();
  const undecided: { fact: string; when: string }[] = [];
  for (const { fact, when } of goal.achieve) {
    const truth = when === undefined ? "true" : truthOf(situation, when);
    if (truth === "false") continue;
    outputs.add(fact);
    if (when === undefined || truth === "true") certain.add(fact);
    else undecided.push({ fact, when });
  }
  for (const fact of undecided.flatMap(({ when }) => deciderFacts(goal, when))) certain.add(fact);
  return {
    outputs: [...outputs],
    facts: [...new Set([...outputs, ...certain])],
    certain: [...certain],
    undecided,
    mandatory: [...new Set(goal.mandatory)].filter((id) => !progress?.done.includes(id)),
  };
}

/** The facts that must be planned to decide a conditional goal fact. */
export function deciderFacts(goal: Goal, when: string | undefined): string[] {
  return when === undefined ? [] : compileExpression(when).facts.filter((name) => !goal.optional.includes(name));
}

function truthOf({ goal, atHand, promised, world }: Situation, when: string): string {
  const toCome = (name: string): boolean => promised.has(name) || !(atHand.has(name) || goal.optional.includes(name));
  return world.ask(whetherItHolds(when, new Set(compileExpression(when).facts.filter(toCome))));
}
