import type { Figures, Ranking } from "../../problem.js";
import { compareFigures } from "../../ranking.js";
import type { Moment } from "./moment.js";

export interface Candidate {
  moment: Moment;
  /** No plan that continues the moment is better on any figure. */
  bound: Figures;
  /** The slower bound on latency has been applied. */
  sharpened: boolean;
  dominated: boolean;
}

/** A binary heap of candidates: the best bound first, then the nearest to a plan. */
export class Frontier {
  readonly candidates: Candidate[] = [];

  constructor(private readonly ranking: Ranking) {}

  push(candidate: Candidate): void {
    const { candidates } = this;
    let at = candidates.length;
    for (; at > 0 && this.precedes(candidate, candidates[(at - 1) >> 1] as Candidate); at = (at - 1) >> 1) {
      candidates[at] = candidates[(at - 1) >> 1] as Candidate;
    }
    candidates[at] = candidate;
  }

  pop(): Candidate | undefined {
    const { candidates } = this;
    const first = candidates[0];
    const last = candidates.pop();
    if (!last || last === first) return first;
    let at = 0;
    for (let child = 1; child < candidates.length; child = 2 * at + 1) {
      const right = candidates[child + 1];
      if (right && this.precedes(right, candidates[child] as Candidate)) child++;
      if (!this.precedes(candidates[child] as Candidate, last)) break;
      candidates[at] = candidates[child] as Candidate;
      at = child;
    }
    candidates[at] = last;
    return first;
  }

  private precedes(a: Candidate, b: Candidate): boolean {
    const order =
      compareFigures(a.bound, b.bound, this.ranking) ||
      stepsLeft(a) - stepsLeft(b) ||
      a.moment.figures.steps - b.moment.figures.steps ||
      b.moment.now - a.moment.now;
    return order < 0;
  }
}

function stepsLeft({ bound, moment }: Candidate): number {
  return bound.steps - moment.figures.steps;
}
