import type { Job } from "./driver.js";
import { closedError } from "./errors.js";

export type BatchOutcome =
  | { committed: true; results: readonly unknown[]; actions: readonly (() => void)[] }
  /** `separable`: nothing was stored, and the fault may lie with one job alone. */
  | { committed: false; error: unknown; separable: boolean };

interface Waiting {
  job: Job;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const MAX_BATCH = 1000;

/** Gives a connection to one user at a time, and runs the jobs that wait together in one transaction. */
export class GroupCommit {
  private gathering: Waiting[] | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly commit: (jobs: readonly Job[]) => Promise<BatchOutcome>) {}

  add<Result>(job: Job<Result>): Promise<Result> {
    if (this.closed) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      if (this.gathering === undefined || this.gathering.length >= MAX_BATCH) this.gathering = this.startBatch();
      this.gathering.push({ job, resolve, reject });
    });
  }

  /** Runs between two batches. */
  alone<Result>(action: () => Promise<Result>): Promise<Result> {
    if (this.closed) return Promise.reject(closedError());
    this.gathering = undefined;
    const result = this.last.then(action);
    this.last = result.catch(() => undefined);
    return result;
  }

  /** Refuses new work, and resolves when the rest has ended. */
  async close(): Promise<void> {
    this.closed = true;
    await this.last;
  }

  private startBatch(): Waiting[] {
    const batch: Waiting[] = [];
    this.last = this.last.then(async () => {
      // Everything that the last commit woke gets to join this one.
      await new Promise((resolve) => setImmediate(resolve));
      if (this.gathering === batch) this.gathering = undefined;
      await this.settle(batch);
    });
    return batch;
  }

  private async settle(batch: readonly Waiting[]): Promise<void> {
    const outcome = await this.commit(batch.map((waiting) => waiting.job));
    if (outcome.committed) {
      for (const action of outcome.actions) action();
      for (const [index, waiting] of batch.entries()) waiting.resolve(outcome.results[index]);
    } else if (outcome.separable && batch.length > 1) {
      const middle = batch.length >> 1;
      await this.settle(batch.slice(0, middle));
      await this.settle(batch.slice(middle));
    } else {
      for (const waiting of batch) waiting.reject(outcome.error);
    }
  }
}
