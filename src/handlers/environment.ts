import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { newFacts } from "../model/facts.js";
import { memoise } from "../model/memoise.js";
import type { Principal } from "../model/principal.js";
import { renderText } from "../policy/template.js";

export type Env = Readonly<Record<string, string | undefined>>;

const hasTenantEnv = memoise(({ tenants }: Catalog) =>
  [...tenants.values()].some(({ env }) => Object.keys(env).length > 0),
);

/** Where tenants have their own `env`, one that is not listed would act with the process's credentials. */
export function refusalOfTenant(catalog: Catalog, tenant: string): RumoError | undefined {
  if (catalog.tenants.has(tenant) || !hasTenantEnv(catalog)) return undefined;
  const message = `The catalog gives its tenants their own \`env\`, and does not list the tenant ${JSON.stringify(tenant)}.`;
  const hint = "Check the tenant's name and letter case, or add it to `tenants`.";
  return new RumoError("forbidden", "UNKNOWN_TENANT", message, [{ code: "UNKNOWN_TENANT", message, hint }]);
}

export function requireListedTenant(catalog: Catalog, { tenant }: Principal): void {
  const refusal = refusalOfTenant(catalog, tenant);
  if (refusal !== undefined) throw refusal;
}

/** The process's `env` with the principal's tenant's laid over it. */
export function tenantEnv(catalog: Catalog, base: Env, principal: Principal): Env {
  const overlay = Object.entries(catalog.tenants.get(principal.tenant)?.env ?? {});
  if (overlay.length === 0) return base;

  const env: Record<string, string | undefined> = Object.assign(Object.create(null), base);
  const scope = { facts: newFacts(), principal, now: Date.now(), env: base };
  for (const [name, template] of overlay) {
    const rendered = renderText(template, scope);
    // Never fall back on the process's value: it may be another tenant's credential.
    env[name] = rendered.known ? rendered.value : undefined;
  }
  return env;
}
