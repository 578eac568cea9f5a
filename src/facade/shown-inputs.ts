import type { LoadedRun } from "../engines/load-run.js";
import type { Catalog } from "../model/catalog.js";
import { ValueReader } from "../runtime/view/values.js";

function sensitiveNames({ facts, capabilities }: Catalog): string[] {
  const declared = [...facts.values()].filter(({ sensitive }) => sensitive).map(({ id }) => id);
  // An alias may hand any fact that it needs on under a sensitive name.
  const renamed = [...capabilities.values()]
    .filter(({ inputs, needs }) => inputs.some((name) => facts.get(name)?.sensitive && !needs.includes(name)))
    .flatMap(({ needs }) => needs);
  return [...declared, ...renamed];
}

/** A goal's inputs as they stand after any correction. Nothing for a plan from elsewhere, which may name them anyhow. */
export function shownInputs({ state, vault }: LoadedRun, pinned: Catalog): Record<string, unknown> | undefined {
  const goal = state.created.goalId === undefined ? undefined : pinned.goals.get(state.created.goalId);
  if (goal === undefined) return undefined;
  const given = [...state.root.inputs]
    .filter(([name]) => goal.inputs.includes(name) || goal.optional.includes(name))
    .map(([name, { ref }]) => [name, ref] as const);
  return new ValueReader(vault).facts(given, sensitiveNames(pinned));
}
