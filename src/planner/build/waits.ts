import { append } from "../../model/multimap.js";
import type { Candidate } from "../allow/candidate.js";
import type { Space } from "../compile/compile.js";
import { admit } from "../search/figures.js";
import type { Budget, Problem, Solution } from "../search/problem.js";
import { scheduleSteps } from "../search/schedule/index.js";
import { waitForDeciders } from "./assumed-sides.js";
import { StepGraph } from "./step-graph.js";

/** In the order in which they are tried. A write never gives up its wait for the branch that it is on. */
const ATTEMPTS = [
  { optionalFacts: true, readsToo: true },
  { optionalFacts: true, readsToo: false },
  { optionalFacts: false, readsToo: false },
];

/**
 * Adds the waits that search knows nothing of: for an optional fact that the plan has anyway, and for the facts
 * that decide a branch. `fits` is false if even the waits that safety asks for break a bound.
 */
export function addWaits(
  space: Space,
  problem: Problem,
  solution: Solution,
  budget: Budget,
): { solution: Solution; fits: boolean } {
  const used = solution.steps.flatMap(({ operator }) => space.candidates[operator] ?? []);
  const hasBranches = space.targets.undecided.length > 0 || used.some(({ undecided }) => undecided);
  if (!hasBranches && used.every(({ capability }) => capability.optional.length === 0)) return { solution, fits: true };

  let nearest = solution;
  for (const { optionalFacts, readsToo } of ATTEMPTS) {
    const graph = new StepGraph(problem, solution);
    if (hasBranches) waitForDeciders(space, graph, used, readsToo);
    if (optionalFacts) waitForOptionalFacts(space, graph, used);
    if (!graph.changed) return { solution, fits: true };
    const { steps, goalSuppliers } = graph.sorted();
    const timed = scheduleSteps(problem, steps, goalSuppliers, budget);
    const admitted = timed && admit(problem, timed);
    if (admitted !== undefined) return { solution: admitted, fits: true };
    nearest = timed ?? nearest;
  }
  return { solution: nearest, fits: false };
}

/** Fact to the steps that provide it, for facts that are not at hand and that no step removes. */
export function providersInPlan({ situation }: Space, used: readonly Candidate[]): Map<string, number[]> {
  const removed = new Set(
    used.flatMap(({ capability, reusedFact }) => (reusedFact === undefined ? capability.removes : [])),
  );
  const providers = new Map<string, number[]>();
  used.forEach(({ provides }, step) => {
    for (const fact of provides) if (!situation.atHand.has(fact) && !removed.has(fact)) append(providers, fact, step);
  });
  return providers;
}

function waitForOptionalFacts(space: Space, graph: StepGraph, used: readonly Candidate[]): void {
  const providers = providersInPlan(space, used);
  used.forEach(({ capability, reusedFact }, step) => {
    for (const fact of reusedFact === undefined ? capability.optional.toSorted() : []) {
      providers.get(fact)?.some((provider) => graph.order(provider, step));
    }
  });
}
