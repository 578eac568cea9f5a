import type { Estimates, FinishedCall } from "../../engines/advice.js";
import type { Catalog } from "../../model/catalog.js";
import type { ObservedEstimate } from "../../model/planning.js";
import { type RecordStore, Records } from "../../store/versioned-records.js";
import { PROFILE_FORMAT, type Profile } from "./profile.js";
import { profileIdOf, TenantEstimates } from "./tenant-estimates.js";

const SAVE_MS = 5000;

export interface EstimatesOptions {
  clock: () => number;
  /** Estimates are advice, so a failure to read or store them fails no plan and no run. */
  onError: (error: unknown, tenant: string) => void;
}

/** Noting a call only appends to a list. The lists are merged into the store every few seconds, and on `save`. */
export class ObservedEstimates implements Estimates {
  private readonly records: Records<Profile>;
  private readonly options: EstimatesOptions;
  private readonly tenants = new Map<string, TenantEstimates>();
  private saveTimer: NodeJS.Timeout | undefined;

  constructor(store: RecordStore, options: EstimatesOptions) {
    this.records = new Records(store, "estimate", PROFILE_FORMAT);
    this.options = options;
  }

  async for(catalog: Catalog, tenant: string, goalId: string | undefined): Promise<readonly ObservedEstimate[]> {
    const now = this.options.clock();
    const known = this.of(tenant);
    const reading = known.refresh(now);
    if (reading !== undefined) await reading.catch((error: unknown) => this.options.onError(error, tenant));
    return known.estimates(catalog, goalId, now);
  }

  note(catalog: Catalog, tenant: string, call: FinishedCall): void {
    this.of(tenant).note(catalog, call);
    this.saveTimer ??= setTimeout(() => this.save(), SAVE_MS).unref();
  }

  async save(): Promise<void> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    const saves = [...this.tenants].map(([tenant, known]) =>
      known.save().catch((error: unknown) => this.options.onError(error, tenant)),
    );
    await Promise.all(saves);
  }

  async profiles(tenant: string): Promise<Profile[]> {
    await this.of(tenant).save();
    return this.records.list(tenant);
  }

  /** Returns how many were forgotten: one for each agent that has performed the capability. */
  async forget(tenant: string, capabilityId: string): Promise<number> {
    const profiles = (await this.profiles(tenant)).filter((profile) => profile.capabilityId === capabilityId);
    await Promise.all(profiles.map(({ agentId }) => this.records.delete(tenant, profileIdOf(capabilityId, agentId))));
    this.of(tenant).expire();
    return profiles.length;
  }

  private of(tenant: string): TenantEstimates {
    let known = this.tenants.get(tenant);
    if (known === undefined) {
      known = new TenantEstimates(this.records, tenant);
      this.tenants.set(tenant, known);
    }
    return known;
  }
}
