import type { Catalog } from "../model/catalog.js";
import { newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { renderText } from "../policy/template.js";

export type Env = Readonly<Record<string, string | undefined>>;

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
