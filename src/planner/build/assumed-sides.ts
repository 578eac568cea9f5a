import { type Candidate, writes } from "../allow/candidate.js";
import { factsOfWhen } from "../allow/pending.js";
import type { Space } from "../compile/compile.js";
import { decidingSteps } from "./deciding-steps.js";
import type { StepGraph } from "./step-graph.js";

/** An undecided `when`, by step numbers. */
interface Fork {
  /** The step that has the `when`, or that supplies the conditional goal fact. */
  assumed: number;
  deciders: readonly number[];
}

/** Makes each step that serves only an assumed side wait for the steps that decide its branch. */
export function waitForDeciders(space: Space, graph: StepGraph, used: readonly Candidate[], readsToo: boolean): void {
  const certain = certainSteps(space, graph, used);
  for (const { assumed, deciders } of forksOf(space, graph, used)) {
    const side = [...graph.suppliersBehind([assumed])].filter((step) => !certain.has(step)).sort((a, b) => a - b);
    for (const decider of deciders) {
      const waiting = new Set<number>();
      for (const step of side) {
        const candidate = used[step];
        const isHeldBack = graph.steps[step]?.dependsOn.some((earlier) => waiting.has(earlier));
        const mustWait = readsToo || (candidate !== undefined && writes(candidate));
        if (isHeldBack || (mustWait && graph.order(decider, step))) waiting.add(step);
      }
    }
  }
}

function goalForksOf(space: Space, graph: StepGraph): Fork[] {
  const { undecided, facts } = space.targets;
  return undecided.map((target) => ({
    assumed: graph.goalSuppliers[facts.indexOf(target.fact)] ?? -1,
    deciders: [...decidingSteps(space, graph, target).values()].filter((step) => step >= 0),
  }));
}

function forksOf(space: Space, graph: StepGraph, used: readonly Candidate[]): Fork[] {
  const forks = goalForksOf(space, graph);
  used.forEach(({ undecided, capability, needs }, step) => {
    if (!undecided) return;
    const read = factsOfWhen(capability);
    const suppliers = graph.steps[step]?.suppliers ?? [];
    forks.push({ assumed: step, deciders: suppliersOf(needs, suppliers, (name) => read.includes(name)) });
  });
  return forks;
}

/** The steps that are needed whichever way the branches go. */
function certainSteps(space: Space, graph: StepGraph, used: readonly Candidate[]): Set<number> {
  const { targets } = space;
  const roots = [
    ...suppliersOf(targets.facts, graph.goalSuppliers, (name) => targets.certain.includes(name)),
    ...goalForksOf(space, graph).flatMap(({ deciders }) => deciders),
    ...[...used.keys()].filter((step) => targets.mandatory.includes(used[step]?.id ?? "")),
  ];
  return graph.suppliersBehind(roots, (step) => {
    const candidate = used[step];
    if (!candidate?.undecided) return undefined;
    const read = factsOfWhen(candidate.capability);
    const isCertain = (name: string): boolean => read.includes(name) || isNeededOnEverySide(space, candidate, name);
    return suppliersOf(candidate.needs, graph.steps[step]?.suppliers ?? [], isCertain);
  });
}

function suppliersOf(
  names: readonly string[],
  suppliers: readonly number[],
  keep: (name: string) => boolean,
): number[] {
  return suppliers.filter((supplier, index) => supplier >= 0 && keep(names[index] ?? ""));
}

function isNeededOnEverySide({ situation }: Space, { capability }: Candidate, fact: string): boolean {
  const rivals = capability.provides.flatMap((name) => situation.catalog.providers.get(name) ?? []);
  return rivals.some((rival) => rival !== capability) && rivals.every((rival) => rival.needs.includes(fact));
}
