import { UNLIMITED } from "../budget.js";
import type { Budget } from "../problem.js";
import { packingWorkloads } from "./packing.js";
import { PrecedenceTree } from "./precedence-tree.js";
import { type Job, mirrorOf, type Project, type Schedule } from "./project.js";
import { placeInOrder, turnedRound } from "./serial.js";
import { cliqueWorkloads, poolWorkloads } from "./workload.js";

/** The exact search with time running backward. Many projects are far easier from their end. It ignores windows. */
export class MirroredTree {
  /** For the project itself. */
  best: Schedule | undefined = undefined;
  private readonly tree: PrecedenceTree;

  constructor(
    private readonly project: Project,
    budget: Budget,
  ) {
    const mirror = mirrorOf(project);
    const workloads = [...packingWorkloads(mirror, budget), ...poolWorkloads(mirror), ...cliqueWorkloads(mirror)];
    this.tree = new PrecedenceTree(mirror, workloads, "shortest");
  }

  /** As `PrecedenceTree.search`. */
  search(limit: number, budget: Budget): boolean {
    const finished = this.tree.search(limit, budget);
    const found = this.tree.best;
    if (!found) return finished;
    const lastFirst = found.order.map((job) => this.project.jobs[job.index] as Job);
    placeInOrder(this.project, lastFirst, UNLIMITED, true);
    const order = turnedRound(lastFirst);
    this.best = { order, length: placeInOrder(this.project, order, UNLIMITED) };
    return finished;
  }
}
