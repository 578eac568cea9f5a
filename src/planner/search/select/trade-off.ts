import type { Action, Fact, Task } from "../reduce/task.js";
import { isOneStep, type Landmark } from "./deadlines.js";

/** The ways to take one step of a chain. Without `priced`, an earlier link has counted their weight. */
interface Link {
  readonly candidates: readonly Action[];
  readonly priced: boolean;
}

/** Slopes are taken in pairs, so a link with more candidates offers only those of its first few. */
const MOST_CANDIDATES_PAIRED = 8;

/**
 * Cheap steps tend to be slow, which separate bounds on weight and latency cannot see. This is the chain of landmarks,
 * each needed by all candidates of the next, that would be slowest with the lightest candidates.
 */
export function slowestChain(task: Task, necessary: readonly Landmark[]): Link[] {
  const paths = new Map<Fact, { length: number; landmark: Landmark; previous: Fact | undefined }>();
  const lengthTo = (fact: Fact | undefined): number => (fact && paths.get(fact)?.length) ?? 0;
  let last: Fact | undefined;
  for (const landmark of necessary.toReversed()) {
    let previous: Fact | undefined;
    for (const fact of landmark.shared) if (!previous || lengthTo(fact) > lengthTo(previous)) previous = fact;
    const length = lengthTo(previous) + choice({ candidates: landmark.candidates, priced: true }, 0).operator.latency;
    paths.set(landmark.fact, { length, landmark, previous });
    if (length > lengthTo(last)) last = landmark.fact;
  }
  const mark = task.newMark();
  const chain: Link[] = [];
  for (let path = last && paths.get(last); path; path = path.previous && paths.get(path.previous)) {
    const candidates = path.landmark.candidates.filter((action) => action.status !== "out");
    if (candidates.length === 0) continue;
    chain.push({ candidates, priced: candidates.every((action) => action.mark !== mark) });
    for (const action of candidates) action.mark = mark;
  }
  return chain;
}

/** The least price of time at which the chain's best candidates meet the deadline: the Lagrange multiplier. */
export function priceOfTime(chain: readonly Link[], deadline: number): number {
  const fitsAt = (price: number): boolean =>
    chain.reduce((sum, link) => sum + choice(link, price).operator.latency, 0) <= deadline;
  if (fitsAt(0)) return 0;
  const slopes = Float64Array.from(chain.flatMap(slopesOf)).sort();
  let low = 0;
  for (let high = slopes.length - 1; low < high; ) {
    const middle = (low + high) >> 1;
    // Just past a slope, the quicker of its two candidates wins whatever the rounding.
    if (fitsAt((slopes[middle] as number) * (1 + 1e-9))) high = middle;
    else low = middle + 1;
  }
  return slopes[low] ?? 0;
}

/** The least that the chain's residual weight and its priced time come to. */
export function chainValue(chain: readonly Link[], price: number): number {
  return chain.reduce((sum, link) => sum + valueAt(link, choice(link, price), price), 0);
}

/** Once `chainValue` is part of a bound: leaves in each `residual` what the action would add to it. */
export function claimChain(chain: readonly Link[], price: number): void {
  for (const link of chain) {
    if (!link.priced) continue;
    const least = valueAt(link, choice(link, price), price);
    // Otherwise an action might join the plan beside the one that serves the chain, and take none of its time.
    const servesChain = isOneStep(link.candidates);
    for (const action of link.candidates) {
      const excess = valueAt(link, action, price) - least;
      action.residual = servesChain ? excess : Math.min(excess, action.residual);
    }
  }
}

function valueAt(link: Link, action: Action, price: number): number {
  return (link.priced ? action.residual : 0) + price * action.operator.latency;
}

function choice(link: Link, price: number): Action {
  return link.candidates.reduce((best, action) => {
    const lead = valueAt(link, best, price) - valueAt(link, action, price);
    return (lead || best.operator.latency - action.operator.latency) > 0 ? action : best;
  });
}

function slopesOf({ candidates, priced }: Link): number[] {
  const slopes: number[] = [];
  for (const slow of priced ? candidates.slice(0, MOST_CANDIDATES_PAIRED) : []) {
    for (const quick of candidates) {
      const saved = slow.operator.latency - quick.operator.latency;
      if (saved > 0 && quick.residual > slow.residual) slopes.push((quick.residual - slow.residual) / saved);
    }
  }
  return slopes;
}
