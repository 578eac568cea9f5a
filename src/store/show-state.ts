import { setImmediate as nextTurn } from "node:timers/promises";
import type { Run } from "../model/run.js";
import { isLong, type Sliced } from "../runtime/items/slices.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { Vault } from "../runtime/vault.js";
import { viewInSlices, viewRun } from "../runtime/view/run.js";

/** Does sliced work, and lets the rest of the process have a turn between its slices. */
export async function paced<Result>(work: Sliced<Result>): Promise<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    await nextTurn();
  }
}

interface View {
  position: number;
  vault: Vault | undefined;
  underWay: Promise<Run> | undefined;
  made?: WeakRef<Run>;
}

const views = new WeakMap<RunState, View>();

/** `viewRun`, which keeps nothing waiting for a long list. Such a view is large, so those who ask together share one. */
export function showState(state: RunState, vault: Vault | undefined): Run | Promise<Run> {
  return isLong(state) ? showLong(state, vault) : viewRun(state, vault);
}

async function showLong(state: RunState, vault: Vault | undefined): Promise<Run> {
  const { position } = state;
  for (let view = views.get(state); view !== undefined; view = views.get(state)) {
    const run = await (view.underWay ?? view.made?.deref());
    if (run !== undefined && view.position >= position && view.vault === vault) return withOwnLists(run);
    if (views.get(state) === view) break;
  }
  const underWay = paced(viewInSlices(state, vault));
  const view: View = { position: state.position, vault, underWay };
  views.set(state, view);
  try {
    const run = await underWay;
    view.made = new WeakRef(run);
    return withOwnLists(run);
  } finally {
    view.underWay = undefined;
  }
}

const originals = new WeakMap<object, Run>();

/** A caller may sort them. For as long as it holds the steps, the next caller is served from the same view. */
function withOwnLists(run: Run): Run {
  const own = { ...run, steps: [...run.steps], writes: [...run.writes], items: run.items && [...run.items] };
  if (run.confirmation !== undefined) own.confirmation = { ...run.confirmation, writes: [...run.confirmation.writes] };
  originals.set(own.steps, run);
  return own;
}
