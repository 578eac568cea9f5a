import type { Situation } from "../situation.js";

/** A pool's capacity, less what this run has spent of it. */
export function capacityLeft({ catalog, progress }: Situation, poolId: string): number {
  const pool = catalog.pools.get(poolId);
  if (pool === undefined) return Infinity;
  if (pool.kind !== "budget" || progress === undefined || !Object.hasOwn(progress.budgetSpent, poolId)) {
    return pool.capacity;
  }
  return Math.max(0, pool.capacity - (progress.budgetSpent[poolId] ?? 0));
}
