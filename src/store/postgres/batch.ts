import type { Job, Transaction } from "../sql/driver.js";
import { type Connection, whenAllEnd } from "./connection.js";

/**
 * Runs a batch's jobs side by side where they touch nothing in common, so that a batch takes a few
 * round trips however long it is. A job that does not say what it touches runs by itself.
 */
export function runJobs(connection: Connection, transaction: Transaction, jobs: readonly Job[]): Promise<unknown[]> {
  const results: Promise<unknown>[] = [];
  const lastToTouch = new Map<string, Promise<unknown>>();
  let sinceBarrier: Promise<unknown>[] = [];
  let barrier: Promise<unknown> | undefined;
  for (const job of jobs) {
    const earlier = job.touches?.map((key) => lastToTouch.get(key)) ?? sinceBarrier;
    const result = Promise.all([barrier, ...earlier]).then(() => connection.perform(job.work(transaction)));
    results.push(result);
    if (job.touches === undefined) {
      barrier = result;
      sinceBarrier = [];
    } else {
      for (const key of job.touches) lastToTouch.set(key, result);
      sinceBarrier.push(result);
    }
  }
  return whenAllEnd(results);
}
