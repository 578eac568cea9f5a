import { availableParallelism } from "node:os";
import type { Planning } from "../../engines/conditions.js";
import { FairQueue } from "../../engines/queued/fair-queue.js";
import { RumoError } from "../../model/diagnostic.js";
import { OverloadedError } from "../../model/overloaded.js";
import type { PlanningRequest, PlanningResult } from "../../model/planning.js";
import { PlannerThread } from "./thread.js";

/** A few milliseconds of the slowest kind of search. */
const INLINE_EFFORT = 20_000;
const THREADS = Math.min(8, Math.max(2, availableParallelism() - 1));
const MOST_WAITING_PER_TENANT = 64;

/** Plans on the serving thread what a small effort finishes, and everything else on worker threads. */
export class PlannerPool {
  private readonly threads = new Set<PlannerThread>();
  private readonly idle: PlannerThread[] = [];
  /** No tenant gets every thread. */
  private readonly queue = new FairQueue<() => void>({
    total: () => THREADS,
    of: () => ({ share: 1, maxActiveRuns: THREADS - 1 }),
  });
  private closed = false;

  async plan({ planner, catalog }: Planning, request: PlanningRequest): Promise<PlanningResult> {
    if (request.effort !== undefined && request.effort <= INLINE_EFFORT) return planner.plan(request);
    if (request.effort === undefined) {
      const attempt = planner.plan({ ...request, effort: INLINE_EFFORT });
      if (isFinished(attempt)) return attempt;
    }
    const { tenant } = request.principal;
    // A replan belongs to a run that was accepted, so it is never refused.
    if (request.progress === undefined && this.queue.loadOf(tenant).queued >= MOST_WAITING_PER_TENANT) {
      throw new OverloadedError(
        "QUEUE_FULL",
        "The tenant's queue of long searches is full.",
        catalog.limits.maxPlanningTimeMs,
      );
    }
    await new Promise<void>((resolve) => {
      this.queue.add(tenant, resolve, request.progress === undefined ? 0 : 1);
      this.queue.next()?.();
    });
    try {
      return await this.onThread((thread) => thread.plan(catalog, request));
    } finally {
      this.queue.free(tenant);
      this.queue.next()?.();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.threads].map((thread) => thread.close()));
  }

  private async onThread(work: (thread: PlannerThread) => Promise<PlanningResult>): Promise<PlanningResult> {
    if (this.closed) throw new RumoError("unavailable", "CLOSED", "Rumo has been closed.");
    const thread = this.idle.pop() ?? new PlannerThread();
    this.threads.add(thread);
    try {
      return await work(thread);
    } finally {
      if (thread.isAlive) this.idle.push(thread);
      else this.threads.delete(thread);
    }
  }
}

/** A search that is cut short stops close to its limit, even if it has proven its first figure by then. */
function isFinished({ status, search }: PlanningResult): boolean {
  if (search.effort > INLINE_EFFORT / 2 || status === "BUDGET_EXCEEDED") return false;
  return status !== "PLANNED" || search.optimal;
}
