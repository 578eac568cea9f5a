import { govern, offerTo } from "../gateway/offer.js";
import { refusalOfTenant } from "../handlers/environment.js";
import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

/**
 * Returns the job that starts the servers of each tenant with a call that is due, so that the service carries out an
 * approved call though no client has come since it started. The job does not wait for them.
 */
export function servingDueCalls({ context, store, log }: Service): () => Promise<void> {
  const starting = new Set<string>();
  return async () => {
    const { catalog } = context.catalogs.inForce;
    if (catalog.servers.size === 0) return;
    for (const call of await store.calls.due()) {
      const { tenant, user, tool } = call;
      if (starting.has(tenant) || context.tools.serves(tool, call) || refusalOfTenant(catalog, tenant)) continue;
      starting.add(tenant);
      void offerTo(context, { tenant, user, roles: [], agent: true })
        .then((offer) => offer.refusal ?? govern(context, offer))
        .catch((error: unknown) => log.error({ tenant, error: describeError(error) }, "the gateway did not open"))
        .finally(() => starting.delete(tenant));
    }
  };
}
