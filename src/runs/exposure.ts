import { rulesFor } from "../catalog/tool-rules.js";
import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { keyedDigest } from "../model/digest.js";
import { DEFAULT_LIMITS } from "../model/limits.js";
import { memoise } from "../model/memoise.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import type { Context } from "../operations/context.js";
import type { Store } from "../store/store.js";

/** Someone who asks, and the conversation in which they do. */
export interface Audience {
  principal: Principal;
  scope?: string | undefined;
}

/** The record of decisions, as a source of outside text: its summaries may quote any read. */
export const DECISIONS_SOURCE = "rumo:decisions";

type Means = Pick<Context, "storage" | "catalogs">;

export const asksAfterUntrusted = memoise(({ policies }: Catalog) =>
  policies.some(({ text }) => text.includes("afterUntrusted")),
);

/** The untrusted tools whose results this scope has been given. With no scope: this user, within the repeat window. */
export async function exposuresOf({ storage, catalogs }: Means, { principal, scope }: Audience): Promise<string[]> {
  const catalog = catalogs.inForceIfAny?.catalog;
  // A person's run is not steered by what their agent read, so it is looked up only if policy asks.
  if (!principal.agent && (catalog === undefined || !asksAfterUntrusted(catalog))) return [];
  const { store } = await storage.memory();
  const since = scope === undefined ? Date.now() - (catalog?.limits ?? DEFAULT_LIMITS).repeatWindowMs + 1 : 0;
  return exposuresSince(store, { principal, scope }, since);
}

export async function exposuresSince(store: Store, audience: Audience, since: number): Promise<string[]> {
  const [narrowest = ""] = audiencesOf(await store.tenantSecret(audience.principal.tenant), audience);
  return store.exposures.sources(narrowest, since);
}

/** Await it before the results of these sources are given. */
export async function noteExposure({ storage }: Means, audience: Audience, sources: readonly string[]): Promise<void> {
  if (sources.length === 0) return;
  const { store } = await storage.memory();
  const { tenant } = audience.principal;
  await store.exposures.note(tenant, audiencesOf(await store.tenantSecret(tenant), audience), sources, Date.now());
}

/** The scope, if there is one, and then the user. */
function audiencesOf(secret: string, { principal, scope }: Audience): string[] {
  const names = [...(scope === undefined ? [] : [["scope", scope]]), ["user", principal.user]];
  return names.map((name) => keyedDigest(secret, JSON.stringify(["audience", ...name])));
}

/**
 * The untrusted tools and capabilities whose words an agent gets with this run. An error's text counts. `isTrusted` is
 * for the run of a tool whose settings are at hand. With `isShown`, it gets the run and not just a call's answer.
 */
export function sourcesIn(
  { catalogs }: Means,
  run: Run,
  { isTrusted, isShown }: { isTrusted?: boolean | undefined; isShown?: boolean } = {},
): string[] {
  const { tool, steps } = run;
  const catalog = catalogs.inForceIfAny?.catalog;
  const answered = steps.filter(({ status, error, attempts }) => status === "COMPLETED" || (error && attempts > 0));
  const ids = new Set(answered.map(({ capabilityId }) => capabilityId));
  // A tool's bare result holds nothing that was looked up for it. An error's message or a summary may quote that.
  const quotesReads = tool === undefined || isShown || run.error !== undefined;
  return [...ids].filter((id) =>
    id === tool
      ? !(isTrusted ?? trusts(catalog, tool))
      : quotesReads && catalog !== undefined && givesOutsideText(catalog, catalog.capabilities.get(id)),
  );
}

/** Whether a source that was noted under another catalog would be under this one. */
export function isStillUntrusted(catalog: Catalog, source: string): boolean {
  const capability = catalog.capabilities.get(source);
  const isTool = capability === undefined && !source.startsWith("reuse:") && source !== DECISIONS_SOURCE;
  return isTool ? !trusts(catalog, source) : givesOutsideText(catalog, capability);
}

function trusts(catalog: Catalog | undefined, tool: string): boolean {
  return rulesFor(catalog?.tools ?? [], tool)?.untrusted === false;
}

function givesOutsideText(catalog: Catalog, capability: Capability | undefined): boolean {
  // Evidence that was reused, or a capability that is gone, may be anything.
  if (capability === undefined || capability.untrusted) return true;
  if (capability.run?.kind === "tool" && !trusts(catalog, capability.run.name)) return true;
  return capability.provides.some((fact) => catalog.facts.get(fact)?.untrusted);
}
