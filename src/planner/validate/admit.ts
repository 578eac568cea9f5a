import { decodeValue, encodeValue } from "../../model/codec.js";
import type { Goal } from "../../model/goal.js";
import { sentence } from "../../model/text.js";
import type { PolicyEngine } from "../../policy/decision.js";
import { checkGuards, judgeCondition, type StepView } from "../../policy/step.js";
import { breachesOfStep } from "../allow/bounds.js";
import { type Candidate, isRemoval, type Removal } from "../allow/candidate.js";
import { Eligibility } from "../allow/eligibility.js";
import { World } from "../cache/world.js";
import { phrasesIn } from "../explain/phrases.js";
import { type Situation, tightestBounds } from "../situation.js";
import type { KnownNode, Node } from "./graph.js";
import { differingName } from "./one-value.js";
import type { Proposal } from "./proposal.js";
import type { Review } from "./review.js";
import { factsOf, viewOf } from "./view.js";

const NO_GOAL: Goal = {
  id: "",
  achieve: [],
  inputs: [],
  optional: [],
  given: [],
  objective: "COMPLETE_TASK",
  mandatory: [],
  onFailure: "compensate",
  triggers: [],
};

const CODES: Record<Removal["cause"], string> = {
  denied: "POLICY_DENIED",
  inapplicable: "NOT_APPLICABLE",
  unusable: "CAPABILITY_UNAVAILABLE",
};

/** The whole plan as the planner's own stages see a request. A fact with several values has none that they can read. */
export function situationOf({ catalog, request, goals, literals }: Review, { objective }: Proposal): Situation {
  const { principal, now, preferences } = request;
  const tenant = catalog.tenants.get(principal.tenant);
  const { facts, ambiguous } = literals.byFact();
  const valued = new Set(Object.keys(facts));
  return {
    catalog,
    goal: NO_GOAL,
    principal,
    tenant,
    objective: preferences.objective ?? objective ?? NO_GOAL.objective,
    weights: preferences.weights,
    bounds: tightestBounds([...goals, tenant ?? {}, preferences, request.run?.bounds ?? {}]),
    atHand: valued,
    valued,
    promised: ambiguous,
    conditions: request.conditions ?? {},
    progress: request.progress,
    runnable: request.runnable === true,
    world: new World({ facts, principal, now }),
    say: phrasesIn(preferences.language),
  };
}

/** Puts each step, with its own literals, through the check that the planner uses. */
export function admitSteps(review: Review, situation: Situation): void {
  const tainted = new Set<Node>();
  for (const node of review.graph.sorted()) {
    const untrusted = takesUntrusted(review, node, tainted);
    if (untrusted || node.capability.untrusted) tainted.add(node);
    if (node.past !== undefined) continue;
    admitStep(review, situation, node, untrusted);
    const name = node.verifies && differingName(node.verifies, node);
    if (name !== undefined)
      review.report("CONSTRAINT_VIOLATED", node, `checks another "${name}" than "${node.verifies?.id}" takes.`);
  }
}

function takesUntrusted({ untrusted, catalog }: Review, { sources }: Node, tainted: ReadonlySet<Node>): boolean {
  return [...sources.values()].some((source) => {
    if (source.kind === "literal") return untrusted.has(source.key);
    return source.kind === "step" && (tainted.has(source.node) || catalog.facts.get(source.fact)?.untrusted === true);
  });
}

function admitStep(review: Review, whole: Situation, node: KnownNode, untrusted: boolean): void {
  const { capability, sources } = node;
  const { principal, now } = review.request;
  const known = factsOf(review, node);
  const situation: Situation = {
    ...whole,
    atHand: new Set(sources.keys()),
    valued: new Set(Object.keys(known.facts)),
    promised: known.pending,
    world: new World({ facts: known.facts, principal, now }),
  };
  const absent = new Map([[capability.id, capability.optional.filter((name) => !sources.has(name))]]);
  const outcomes = new Eligibility(situation, knowingTaint(review.policy, untrusted), absent).admit(capability);
  const offers = outcomes.flatMap((outcome) => (isRemoval(outcome) ? [] : outcome));
  node.candidate = offers.sort((a, b) => compareOffers(situation, a, b))[0];

  const view = viewOf(review, node, known);
  const isWellGiven = checkInput(review, node, view);
  if (node.candidate === undefined) {
    const { cause = "unusable", reason = "no agent offers it" } = outcomes.find(isRemoval) ?? {};
    if (isWellGiven || cause !== "denied")
      review.report(CODES[cause], node, `cannot use "${capability.id}": ${sentence(reason)}`);
  } else {
    for (const { reason } of breachesOfStep(situation, node.candidate))
      review.report("CONSTRAINT_VIOLATED", node, `breaks a bound: ${sentence(reason)}`);
  }
  if (isWellGiven) checkConditions(review, node, view);
}

/** The planner can only guess from the catalog whether outside text reaches a step. Here the plan says. */
function knowingTaint(policy: PolicyEngine, untrusted: boolean): PolicyEngine {
  return {
    decide: (question) =>
      policy.decide({
        ...question,
        untrusted,
        unknownContext: question.unknownContext?.filter((key) => key !== "untrusted"),
      }),
  };
}

function compareOffers(situation: Situation, a: Candidate, b: Candidate): number {
  return (
    breachesOfStep(situation, a).length - breachesOfStep(situation, b).length ||
    b.price.confidence - a.price.confidence ||
    b.price.reliability - a.price.reliability ||
    a.price.latencyMs - b.price.latencyMs ||
    a.price.cost - b.price.cost
  );
}

/** A schema covers a whole input, so it can be asked only when no part is still to come. */
function checkInput(review: Review, node: KnownNode, { capability, scope, pending, problem }: StepView): boolean {
  let fault = problem;
  if (
    fault === undefined &&
    capability.checkInput !== undefined &&
    !capability.inputs.some((name) => pending.has(name))
  ) {
    const given = capability.inputs.filter((name) => scope.facts[name] !== undefined);
    const checked = capability.checkInput(
      Object.fromEntries(given.map((name) => [name, decodeValue(encodeValue(scope.facts[name]))])),
    );
    if (!checked.ok) fault = checked.problem;
  }
  if (fault !== undefined) review.report("INVALID_INPUT", node, `has an invalid input: ${sentence(fault)}`);
  return fault === undefined;
}

function checkConditions(review: Review, node: KnownNode, view: StepView): void {
  const { when, skipWhen } = node.capability;
  if (
    when !== undefined &&
    node.candidate !== undefined &&
    node.verifies === undefined &&
    isOffBranch(review, node, when)
  ) {
    review.report("NOT_APPLICABLE", node, `cannot use "${node.capabilityId}": \`${when}\` is false.`);
  }
  // Guards have nothing to say about a step that may turn out not to be taken.
  const truthOf = (condition: string): string => judgeCondition(condition, view.scope, view.pending).truth;
  if ((when !== undefined && truthOf(when) !== "true") || (skipWhen !== undefined && truthOf(skipWhen) !== "false"))
    return;
  const verdict = checkGuards(view);
  if (verdict.truth !== "false" && verdict.truth !== "unknown") return;
  review.report("CONSTRAINT_VIOLATED", node, `is stopped by a guard. ${sentence(verdict.message)}`, {
    constraintId: verdict.constraintId,
  });
}

/** In a run under way, what has been read decides a `when`. */
function isOffBranch(review: Review, node: KnownNode, when: string): boolean {
  const { run } = review.request;
  if (run === undefined) return false;
  const known = factsOf(review, node);
  for (const [name, source] of node.sources) {
    if (source.kind !== "step" || source.path.length > 0) continue;
    const read = run.valueOf(source.node.id, source.fact);
    if (read === undefined) continue;
    known.facts[name] = read.value;
    known.pending.delete(name);
  }
  const view = viewOf(review, node, known);
  return judgeCondition(when, view.scope, view.pending).truth === "false";
}
