import { sensitivityOf } from "../catalog/sensitivity.js";
import type { Catalog } from "../model/catalog.js";
import { ValueReader } from "../runtime/view/values.js";
import type { LoadedRun } from "../store/load-run.js";

/** A goal's inputs as they stand after any correction. Nothing for a plan from elsewhere, which may name them anyhow. */
export function shownInputs({ state, vault }: LoadedRun, pinned: Catalog): Record<string, unknown> | undefined {
  const goal = state.created.goalId === undefined ? undefined : pinned.goals.get(state.created.goalId);
  if (goal === undefined) return undefined;
  const given = [...state.root.inputs]
    .filter(([name]) => goal.inputs.includes(name) || goal.optional.includes(name))
    .map(([name, { ref }]) => [name, ref] as const);
  return new ValueReader(vault).facts(given, [...sensitivityOf(pinned).facts]);
}
