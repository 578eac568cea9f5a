import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { keyedDigest } from "../../model/digest.js";
import type { Principal } from "../../model/principal.js";
import { factsUpstreamOf } from "../../runtime/steps/reuse.js";

/** What in a catalog has to do with evidence. */
export interface EvidenceSources {
  /** The facts that have a `maxAgeMs`. */
  facts: readonly string[];
  /** The reads that provide them. */
  reads: readonly Capability[];
  /** Those facts and all that they may derive from. */
  watched: ReadonlySet<string>;
}

const byCatalog = new WeakMap<Catalog, EvidenceSources>();

export function evidenceSourcesOf(catalog: Catalog): EvidenceSources {
  let sources = byCatalog.get(catalog);
  if (sources === undefined) {
    const facts = [...catalog.facts.values()].filter((fact) => (fact.maxAgeMs ?? 0) > 0).map((fact) => fact.id);
    const providers = new Set(facts.flatMap((fact) => catalog.providers.get(fact) ?? []));
    const reads = [...providers].filter((capability) => capability.effect === "read");
    const watched = new Set([...facts, ...reads.flatMap((read) => [...factsUpstreamOf(catalog, read)])]);
    sources = { facts, reads, watched };
    byCatalog.set(catalog, sources);
  }
  return sources;
}

/** Whose run it is and what it was given, under the tenant's secret. */
export interface Subject {
  secret: string;
  principal: Principal;
  /** Each input's encoded value. */
  inputs: ReadonlyMap<string, string>;
}

/** Equal for two runs exactly when they agree on every input from which this read's result may derive. */
export function anchorOf(catalog: Catalog, read: Capability, subject: Subject, personal: boolean): string {
  const upstream = factsUpstreamOf(catalog, read);
  const inputs = [...subject.inputs].filter(([name]) => upstream.has(name)).sort(([a], [b]) => (a < b ? -1 : 1));
  const { user, roles } = subject.principal;
  return keyedDigest(subject.secret, JSON.stringify([inputs, personal ? [user, [...roles].sort()] : null]));
}

/** The name under which the store knows a resource, for locks and for evidence. */
export function resourceDigest(secret: string, resource: string): string {
  return keyedDigest(secret, `resource ${resource}`);
}

export interface EvidenceBody {
  /** The digest of each capability that the value passed through. */
  pins: readonly (readonly [capabilityId: string, digest: string])[];
  untrusted: boolean;
}
