import type { Catalog } from "../../model/catalog.js";
import type { Quota } from "../../model/quota.js";

const DEFAULT_QUOTA = { maxQueuedRuns: 1000, share: 1, periodMs: 86_400_000 };
const DEFAULT_NODE_LIMITS = { maxActiveRuns: 512, maxQueuedRuns: 10_000 };

export type TenantQuota = Quota & typeof DEFAULT_QUOTA;

/** The limits in force. They are read from the catalog each time, so that a reload applies at once. */
export class Quotas {
  private readonly catalog: () => Catalog;

  constructor(catalog: () => Catalog) {
    this.catalog = catalog;
  }

  of(tenant: string): TenantQuota {
    const { limits, tenants } = this.catalog();
    return { ...DEFAULT_QUOTA, ...limits.quota, ...tenants.get(tenant)?.quota };
  }

  get node(): typeof DEFAULT_NODE_LIMITS {
    const { maxActiveRuns, maxQueuedRuns } = this.catalog().limits;
    return {
      maxActiveRuns: maxActiveRuns ?? DEFAULT_NODE_LIMITS.maxActiveRuns,
      maxQueuedRuns: maxQueuedRuns ?? DEFAULT_NODE_LIMITS.maxQueuedRuns,
    };
  }
}
