import { DUE_AT, UNOWNED } from "../../store/operations/ownership.js";
import type { Store } from "../../store/store.js";
import type { Load } from "./fair-queue.js";

/** Neither half steps over the runs that sleep. */
const BY_TENANT = `SELECT tenant, SUM(active) AS active, SUM(1 - active) AS queued FROM (
  SELECT tenant, 1 AS active FROM runs WHERE owner IS NOT NULL AND status || '' = 'RUNNING'
  UNION ALL SELECT tenant, 0 FROM runs WHERE ${UNOWNED} AND ${DUE_AT} <= 0 AND wake_at IS NULL) AS counted GROUP BY tenant`;

/** The whole cluster's load, as last counted in the store, and what this node has accepted since. */
export class Backlog {
  private readonly store: Store;
  private counted = new Map<string, Load>();
  /** Runs that are being stored, and those that were stored too late for the last count. */
  private readonly uncounted = new Set<{ tenant: string; isStored: boolean }>();
  private counting: Promise<void> | undefined;
  private countedAt = 0;

  constructor(store: Store) {
    this.store = store;
  }

  loadOf(tenant: string): Load {
    let { active, queued } = this.counted.get(tenant) ?? { active: 0, queued: 0 };
    for (const arrival of this.uncounted) if (arrival.tenant === tenant) queued++;
    return { active, queued };
  }

  get queued(): number {
    return [...this.counted.values()].reduce((sum, load) => sum + load.queued, this.uncounted.size);
  }

  async admit<Result>(tenant: string, store: () => Promise<Result>): Promise<Result> {
    const arrival = { tenant, isStored: false };
    this.uncounted.add(arrival);
    try {
      const result = await store();
      arrival.isStored = true;
      return result;
    } finally {
      if (!arrival.isStored) this.uncounted.delete(arrival);
    }
  }

  async recount(ifOlderThanMs = 0): Promise<void> {
    // A run that was being stored during the last count may be in it as well.
    const isExact = [...this.uncounted].every(({ isStored }) => !isStored);
    if (isExact && Date.now() - this.countedAt < ifOlderThanMs) return;
    this.counting ??= this.count().finally(() => {
      this.counting = undefined;
    });
    return this.counting;
  }

  private async count(): Promise<void> {
    const included = [...this.uncounted].filter(({ isStored }) => isStored);
    const rows = await this.store.tables.select<Load & { tenant: string }>(BY_TENANT);
    this.counted = new Map(rows.map(({ tenant, active, queued }) => [tenant, { active, queued }]));
    for (const arrival of included) this.uncounted.delete(arrival);
    this.countedAt = Date.now();
  }
}
