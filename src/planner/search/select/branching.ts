import type { Action, Fact, Task } from "../reduce/task.js";
import type { Landmark } from "./deadlines.js";

// Each function here returns open actions of which every plan still in question holds one.

/** The candidates of the landmark that has fewest, and of those the longest, or undefined if each has one that is in. */
export function tightestLandmark(landmarks: readonly Landmark[]): Action[] | undefined {
  let tightest: Action[] | undefined;
  for (const { candidates } of landmarks) {
    if (candidates.some((action) => action.status === "in")) continue;
    const open = candidates.filter((action) => action.status === "open");
    const lead = tightest ? tightest.length - open.length || workOf(open) - workOf(tightest) : 1;
    if (lead > 0) tightest = open;
  }
  return tightest;
}

function workOf(actions: readonly Action[]): number {
  return actions.reduce((sum, action) => sum + action.operator.latency, 0);
}

/**
 * After `earliestTimes` over the included actions alone, in which `late` ended too late or never: it can end sooner
 * only if its last input comes sooner, from a new provider or from one that itself ends sooner.
 */
export function remediesFor(task: Task, late: Action): Action[] {
  const mark = task.newMark();
  const remedies: Action[] = [];
  const delayed: Action[] = [];
  const note = (action: Action): void => {
    if (action.mark === mark) return;
    action.mark = mark;
    (action.status === "in" ? delayed : remedies).push(action);
  };
  note(late);
  for (const action of delayed) {
    let fact: Fact | undefined;
    for (const need of action.needs) if (!fact || need.time > fact.time) fact = need;
    let first: Action | undefined;
    for (const other of action.after) if (other.status === "in" && other.finish > (first?.finish ?? -1)) first = other;
    if (first && first.finish > (fact?.time ?? -1)) note(first);
    else if (fact) {
      for (const provider of fact.providers)
        if (provider.status !== "out" && provider.soonest < fact.time) note(provider);
    }
  }
  return remedies;
}

/** The other providers of what the included actions need. A larger plan adds one of them. */
export function extensionsOf(task: Task, included: readonly Action[]): Action[] {
  const mark = task.newMark();
  const extensions: Action[] = [];
  for (const fact of included.flatMap((action) => action.needs)) {
    if (fact.mark === mark) continue;
    fact.mark = mark;
    for (const provider of fact.providers) if (provider.status === "open") extensions.push(provider);
  }
  return extensions;
}
