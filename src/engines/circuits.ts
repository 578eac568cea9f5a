import type { Limits } from "../model/limits.js";
import type { Exclusion } from "../model/planning.js";
import type { Store } from "../store/store.js";

const KIND = "circuit";
/** How long another process's news may go unseen. */
const REREAD_MS = 1000;

interface Circuit {
  capabilityId: string;
  agentId?: string | undefined;
  /** Steps in a row that failed for good, for a transient cause. */
  failures: number;
  openUntil: number;
}

/**
 * A circuit breaker for each capability of each tenant, shared through the store. When its time is
 * up a circuit lets plans through again; one more failure then opens it anew, and a success closes it.
 */
export class Circuits {
  private readonly store: Store;
  private readonly byTenant = new Map<string, { readAt: number; circuits: Map<string, Circuit> }>();

  constructor(store: Store) {
    this.store = store;
  }

  async open(tenant: string, now: number): Promise<Exclusion[]> {
    const circuits = await this.circuitsOf(tenant, now);
    return [...circuits.values()]
      .filter((circuit) => circuit.openUntil > now)
      .map(({ capabilityId, agentId }) => ({
        capabilityId,
        agentId,
        reason: "its circuit is open after repeated failures",
      }));
  }

  async noteFailure(tenant: string, capabilityId: string, agentId: string | undefined, limits: Limits): Promise<void> {
    const now = Date.now();
    const circuits = await this.circuitsOf(tenant, now);
    const id = idOf(capabilityId, agentId);
    const failures = (circuits.get(id)?.failures ?? 0) + 1;
    const circuit = {
      capabilityId,
      agentId,
      failures,
      openUntil: failures >= limits.circuitFailures ? now + limits.circuitOpenMs : 0,
    };
    circuits.set(id, circuit);
    await this.store.putRecord(tenant, KIND, id, circuit);
  }

  /** Returns nothing in the usual case, where no failure is on record. */
  noteSuccess(tenant: string, capabilityId: string, agentId: string | undefined): Promise<void> | undefined {
    const circuits = this.byTenant.get(tenant)?.circuits;
    if (!circuits?.size) return undefined;
    const id = idOf(capabilityId, agentId);
    return circuits.delete(id) ? this.store.deleteRecord(tenant, KIND, id) : undefined;
  }

  private async circuitsOf(tenant: string, now: number): Promise<Map<string, Circuit>> {
    const known = this.byTenant.get(tenant);
    if (known !== undefined && now - known.readAt < REREAD_MS) return known.circuits;
    const records = await this.store.listRecords<Circuit>(tenant, KIND);
    const circuits = new Map(records.map((record) => [record.id, record.body]));
    this.byTenant.set(tenant, { readAt: now, circuits });
    return circuits;
  }
}

function idOf(capabilityId: string, agentId: string | undefined): string {
  return JSON.stringify([capabilityId, agentId ?? null]);
}
