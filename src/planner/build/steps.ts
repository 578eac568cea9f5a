import type { Binding, PlanStep } from "../../model/plan.js";
import type { Candidate } from "../allow/candidate.js";
import type { Space } from "../compile/compile.js";
import type { Solution, SolutionStep } from "../search/problem.js";
import { decidingSteps } from "./deciding-steps.js";
import { tidy } from "./plan-view.js";
import { providersInPlan } from "./waits.js";

export interface NamedSteps {
  /** In order of start. */
  steps: PlanStep[];
  /** What each of them came from. */
  candidates: Candidate[];
  /** One for each of the targets' facts. */
  targets: Binding[];
  /** For each undecided target: the planned facts that decide it. */
  deciders: Binding[][];
}

/** Gives a solution its names back. */
export function nameSteps(space: Space, solution: Solution): NamedSteps {
  const used = solution.steps.flatMap(({ operator }) => space.candidates[operator] ?? []);
  const order = inReadingOrder(solution, used);
  const positions = new Map(order.map(([index], position) => [index, position]));
  const prefix = idPrefix(used);
  const idOf = (index: number): string => `${prefix}${(positions.get(index) ?? 0) + 1}`;
  const idsOf = (indexes: readonly number[]): string[] =>
    [...new Set(indexes)].sort((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0)).map(idOf);
  const bind = (name: string, supplier = -1): Binding => (supplier < 0 ? { name } : { name, step: idOf(supplier) });

  let providers: Map<string, number[]> | undefined;
  const bindOptional = (name: string, { dependsOn }: SolutionStep): Binding[] => {
    if (space.situation.atHand.has(name)) return [{ name }];
    providers ??= providersInPlan(space, used);
    const supplier = providers.get(name)?.find((index) => dependsOn.includes(index));
    return supplier === undefined ? [] : [bind(name, supplier)];
  };

  const named: NamedSteps = {
    steps: [],
    candidates: [],
    targets: space.targets.facts.map((name, index) => bind(name, solution.goalSuppliers[index])),
    deciders: space.targets.undecided.map((target) =>
      [...decidingSteps(space, solution, target)].map(([name, supplier]) => bind(name, supplier)),
    ),
  };
  for (const [index, placed] of order) {
    const candidate = used[index];
    if (candidate === undefined) continue;
    const bindings = candidate.needs.map((name, position) => bind(name, placed.suppliers[position]));
    for (const name of candidate.reusedFact === undefined ? candidate.capability.optional.toSorted() : []) {
      if (!candidate.needs.includes(name)) bindings.push(...bindOptional(name, placed));
    }
    const step = stepOf(candidate, {
      id: idOf(index),
      dependsOn: idsOf(placed.dependsOn),
      startMs: tidy(placed.start),
      bindings,
    });
    if (placed.waitsFor.length > 0) step.waitsFor = idsOf(placed.waitsFor);
    if (placed.verifies !== undefined) step.verifies = idOf(placed.verifies);
    named.steps.push(step);
    named.candidates.push(candidate);
  }
  return named;
}

/** By start, and then by nothing that turns on how the search went. A step still follows all that it waits for. */
function inReadingOrder({ steps }: Solution, used: readonly Candidate[]): [number, SolutionStep][] {
  const starts = steps.map(({ start }) => tidy(start));
  const depths: number[] = [];
  steps.forEach(({ dependsOn, waitsFor }, index) => {
    const instant = [...dependsOn, ...waitsFor].filter((earlier) => starts[earlier] === starts[index]);
    depths.push(instant.reduce((depth, earlier) => Math.max(depth, (depths[earlier] ?? 0) + 1), 0));
  });
  const latencies = used.map(({ price }) => price.latencyMs);
  const by = (figures: readonly number[], a: number, b: number): number => (figures[a] ?? 0) - (figures[b] ?? 0);
  return [...steps.entries()].sort(
    ([a, first], [b, second]) =>
      by(starts, a, b) || by(depths, a, b) || by(latencies, a, b) || first.operator - second.operator,
  );
}

export function stepOf(
  candidate: Candidate,
  place: Pick<PlanStep, "id" | "dependsOn" | "startMs" | "bindings">,
): PlanStep {
  const { capability, reusedFact, agent, price } = candidate;
  const step: PlanStep = {
    id: place.id,
    capabilityId: candidate.id,
    dependsOn: place.dependsOn,
    startMs: place.startMs,
    latencyMs: price.latencyMs,
    cost: price.cost,
    effect: reusedFact === undefined ? capability.effect : "read",
    risk: price.risk,
    confidence: price.confidence,
    bindings: place.bindings,
  };
  if (reusedFact !== undefined) step.reuses = { fact: reusedFact, source: capability.id };
  else if (price.reliability !== capability.reliability) step.reliability = tidy(price.reliability);
  if (agent !== undefined) step.agentId = agent.id;
  if (candidate.conditional) step.conditional = true;
  // Only writes wait for a person. With no handler, a capability is a read only by default.
  const isSurelyRead = step.effect === "read" && (capability.run !== undefined || reusedFact !== undefined);
  if (candidate.confirmations.length > 0 && !isSurelyRead) step.confirmations = [...candidate.confirmations];
  if (price.basis !== undefined) step.basis = price.basis;
  return step;
}

/** `s`, unless a capability of the plan is itself called `s1` or the like. */
function idPrefix(used: readonly Candidate[]): string {
  let prefix = "s";
  const clashes = ({ id }: Candidate): boolean => id.startsWith(prefix) && /^\d+$/.test(id.slice(prefix.length));
  while (used.some(clashes)) prefix += "_";
  return prefix;
}
