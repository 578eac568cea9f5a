import { admit } from "../figures.js";
import type { Problem, Solution } from "../problem.js";
import { compareFigures } from "../ranking.js";

/** The best plan so far. Of two that tie, the first found stays. */
export class Incumbent {
  best: Solution | undefined = undefined;

  constructor(
    private readonly problem: Problem,
    /** Is shown every plan too: the incumbent of a stricter problem. */
    private readonly stricter?: Incumbent,
  ) {}

  /** Returns whether it is the new best. */
  offer(candidate: Solution | undefined): boolean {
    if (!candidate) return false;
    this.stricter?.offer(candidate);
    const solution = admit(this.problem, candidate);
    if (!solution) return false;
    if (this.best && compareFigures(solution.figures, this.best.figures, this.problem.ranking) >= 0) return false;
    this.best = solution;
    return true;
  }
}
