import { invalidOption } from "../operations/identity.js";
import type { PruneResult } from "../oversight/pruning/prune.js";
import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

const LONGEST_REST_MS = 3_600_000;
/** Who the record says has pruned. */
const RETENTION = "(retention)";

export function checkRetention(retentionMs: number | undefined): void {
  if (retentionMs !== undefined && !(Number.isFinite(retentionMs) && retentionMs > 0)) {
    throw invalidOption("retentionMs", "must be a number above zero. Leave it out to keep every run");
  }
}

/** Prunes every tenant when first called, and then hourly, or as often as a shorter retention needs. */
export function applyingRetention(service: Service, olderThanMs: number): () => Promise<void> {
  const { store, scanner, log } = service;
  let restUntil = 0;

  const prune = async (tenant: string): Promise<void> => {
    const fields = { tenant, user: RETENTION, olderThanMs };
    const { pruned, damaged } = (await scanner.scan("perform", { name: "prune", fields, tenant })) as PruneResult;
    if (pruned > 0) log.info({ tenant, runs: pruned }, "pruned runs");
    if (damaged > 0) log.warn({ tenant, runs: damaged }, "damaged runs were not pruned");
  };

  return async () => {
    if (performance.now() < restUntil) return;
    for (const tenant of await store.pruner.tenants()) {
      if (service.stopping) return;
      await prune(tenant).catch((error: unknown) => {
        if (!service.stopping) log.error({ tenant, error: describeError(error) }, "pruning failed");
      });
    }
    restUntil = performance.now() + Math.min(LONGEST_REST_MS, olderThanMs / 10);
  };
}
