import type { Plan } from "../../model/plan.js";
import { BARE_CONFIRMATION } from "../../policy/decision.js";
import type { Selected } from "../select/selection.js";
import { nameOf } from "../templates/registry.js";
import { abridged, listOf, type Phrases } from "./phrases.js";

const MAX_LINES_OF_A_KIND = 10;

/** Why the selected plan won, and what it rests on. */
export function reasonsFor(selected: Selected, satisfied: readonly string[]): string[] {
  const { plan, space } = selected;
  const { goal, say } = space.situation;
  const { latencyMs, workMs, cost, confidence } = plan.estimate;
  if (plan.steps.length === 0 && plan.each === undefined) return [say.nothingToDo];

  const reasons = [verdictOn(selected), say.figures(plan.riskLevel, confidence, cost, latencyMs)];
  const mention = (names: readonly string[], phrase: (list: string) => string): void => {
    if (names.length > 0) reasons.push(phrase(listOf(say, names)));
  };
  const verified = new Set(plan.steps.map((step) => step.verifies));
  if (latencyMs < workMs) reasons.push(say.parallel(workMs, latencyMs));
  mention(satisfied, say.meets);
  mention(
    plan.steps.flatMap(({ reuses }) => reuses?.fact ?? []),
    say.reuses,
  );
  mention(
    plan.steps.filter(({ id }) => verified.has(id)).map(({ capabilityId }) => capabilityId),
    say.verified,
  );
  if (goal.each !== undefined) reasons.push(say.forEach(goal.each.in, goal.each.goal), ...batchesIn(selected));
  reasons.push(plan.requiresConfirmation ? say.confirms(confirmersOf(plan, say)) : say.needsNoConfirmation);

  const assumptions = plan.branches.map(({ expression }) => say.assumes(expression));
  const bases = plan.steps.flatMap(({ capabilityId, basis }) =>
    basis === undefined ? [] : say.observed(capabilityId, basis),
  );
  return [...reasons, ...abridged(say, assumptions, MAX_LINES_OF_A_KIND), ...abridged(say, bases, MAX_LINES_OF_A_KIND)];
}

function batchesIn({ plan: { each }, space: { situation } }: Selected): string[] {
  const { catalog, goal, say } = situation;
  const calls = [...(each?.item.steps ?? []), ...(each?.otherwise?.steps ?? [])];
  return [...new Set(calls.map((step) => step.capabilityId))].flatMap((id) => {
    const most = catalog.capabilities.get(id)?.batch?.maxSize;
    return most === undefined ? [] : say.batches(id, Math.min(most, goal.each?.batch ?? most));
  });
}

function verdictOn({ plan, outcome, space: { situation } }: Selected): string {
  const { say } = situation;
  if (plan.template !== undefined) return say.fromTemplate(nameOf(plan.template));
  if (plan.strategy === "DIRECT") return say.onlyWay;
  return outcome.optimal ? say.provenBest(plan.objective) : say.bestFound(plan.objective);
}

function confirmersOf({ steps, each }: Plan, say: Phrases): string {
  const all = [...steps, ...(each?.item.steps ?? []), ...(each?.otherwise?.steps ?? [])];
  const roles = all.flatMap(({ confirmations = [] }) => confirmations).sort();
  const names = roles.map((role) => (role === BARE_CONFIRMATION ? say.theRequester : role));
  return names.length === 0 ? say.theRequester : listOf(say, names);
}
