import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

/** After an analysis a tenant rests this many times as long as it took, so a large one cannot hold the processor. */
const REST = 20;

/** Analyses, one tenant at a time, those that have gained or lost tasks since their last analysis. */
export function backgroundAnalysis(service: Service): () => Promise<void> {
  const { store, scanner, log } = service;
  const analysed = new Map<string, { extent: string; restUntil: number }>();

  const analyse = async (tenant: string): Promise<void> => {
    const last = analysed.get(tenant);
    const startedAt = performance.now();
    if (startedAt < (last?.restUntil ?? 0)) return;
    const extent = await scanner.scan("extent", { tenant });
    if (extent === last?.extent) return;
    const { suggestions } = await scanner.scan("analyze", { tenant });
    analysed.set(tenant, { extent, restUntil: startedAt + REST * (performance.now() - startedAt) });
    log.info({ tenant, suggestions: suggestions.length }, "analysed tasks");
  };

  return async () => {
    const sql = "SELECT tenant FROM tenants UNION SELECT tenant FROM learning_counters";
    for (const { tenant } of await store.tables.select<{ tenant: string }>(sql)) {
      if (service.stopping) return;
      await analyse(tenant).catch((error: unknown) => {
        if (!service.stopping) log.error({ tenant, error: describeError(error) }, "analysis failed");
      });
    }
  };
}
