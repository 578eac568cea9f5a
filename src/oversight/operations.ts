import type { Metrics } from "../audit/metrics.js";
import type { AuditReport } from "../audit/verify.js";
import { type PeriodOptions, periodOf } from "../learning/task-memory-options.js";
import { RumoError } from "../model/diagnostic.js";
import { INTERVALS, type Interval } from "../model/interval.js";
import { choiceOption, tenantOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import { describeLocation } from "../store/open.js";
import type { Store } from "../store/store.js";

export interface MetricsOptions extends PeriodOptions {
  /** Adds a series over time. */
  every?: Interval;
}

export interface AuditOperations {
  /** A checkpoint of the whole journal, or of one tenant's, to keep elsewhere. */
  auditHead(options?: { tenant?: string }): Promise<{ head: string }>;
  auditVerify(options?: { tenant?: string; head?: string }): Promise<AuditReport>;
  metrics(options?: MetricsOptions): Promise<Metrics>;
}

export function auditOperations(workspace: Workspace): AuditOperations {
  // An absent journal must not pass for an empty one that is in order.
  const existingStore = async (): Promise<Store> => {
    const memory = await workspace.memoryIfAny();
    if (memory !== undefined) return memory.store;
    if (workspace.db === ":memory:") return (await workspace.memory()).store;
    throw new RumoError("notFound", "NO_JOURNAL", `There is no journal at ${describeLocation(workspace.db)}.`);
  };

  return {
    async auditHead({ tenant } = {}) {
      const { auditHead } = await import("../audit/checkpoint.js");
      return { head: await auditHead(await existingStore(), tenant) };
    },
    async auditVerify(options = {}) {
      const { auditVerify } = await import("../audit/verify.js");
      return auditVerify(await existingStore(), options);
    },
    async metrics(options = {}) {
      const { metrics } = await import("../audit/metrics.js");
      const every = options.every === undefined ? undefined : choiceOption("every", options.every, INTERVALS);
      const query = { ...periodOf(options), every };
      return metrics(await existingStore(), tenantOf(options), query);
    },
  };
}
