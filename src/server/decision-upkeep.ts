import { indexSomeEarlierRuns } from "../oversight/decisions/backfill.js";
import { floodsOfLastHour } from "../oversight/decisions/floods.js";
import { FLOOD_WINDOW_MS } from "../runs/denials/allowance.js";
import type { Service } from "./service.js";

const TENANTS = "SELECT tenant FROM tenants UNION SELECT DISTINCT tenant FROM denial_counts";

/** So that the first page after an upgrade does not have to wait for it. */
export async function indexEarlierDecisions(service: Service): Promise<void> {
  const { store } = service;
  for (const { tenant } of await store.tables.select<{ tenant: string }>("SELECT tenant FROM unindexed_runs")) {
    while (!service.stopping && (await indexSomeEarlierRuns(store, tenant)));
  }
}

/** Logs a flood of denials when it is first seen, and again each hour that it lasts. */
export function loggingFloods({ store, log }: Service): () => Promise<void> {
  const loggedAt = new Map<string, number>();
  return async () => {
    const hourAgo = Date.now() - FLOOD_WINDOW_MS;
    for (const [key, at] of loggedAt) if (at < hourAgo) loggedAt.delete(key);
    for (const { tenant } of await store.tables.select<{ tenant: string }>(TENANTS)) {
      for (const flood of await floodsOfLastHour(store, tenant)) {
        const key = JSON.stringify([tenant, flood.user]);
        if (loggedAt.has(key)) continue;
        loggedAt.set(key, Date.now());
        log.warn({ tenant, ...flood }, "a flood of denials");
      }
    }
  };
}
