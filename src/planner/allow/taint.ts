import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { memoise } from "../../model/memoise.js";
import { append } from "../../model/multimap.js";
import { isToolCatalog, TOOL_FACTS } from "../../model/tool-call.js";

/** Whether text from outside reaches this capability's call. Undefined where that turns on the plan. */
export function isUntrusted(catalog: Catalog, capability: Capability): boolean | undefined {
  const suspect = suspectFacts(catalog);
  if (suspect.size === 0) return false;
  if (!capability.needs.some((fact) => suspect.has(fact)) && !capability.optional.some((fact) => suspect.has(fact))) {
    return false;
  }
  const certain = certainFacts(catalog);
  return requiredCallFacts(capability).some((fact) => certain.has(fact)) ? true : undefined;
}

function requiredCallFacts({ callFacts, needs }: Capability): string[] {
  return callFacts.filter((fact) => needs.includes(fact));
}

function declaredUntrusted(catalog: Catalog): string[] {
  // A model writes a call's arguments.
  const ofCall = isToolCatalog(catalog) ? TOOL_FACTS : [];
  return [...ofCall, ...[...catalog.facts.values()].filter((fact) => fact.untrusted).map((fact) => fact.id)];
}

/** Facts that some plan could derive from outside text. */
const suspectFacts = memoise((catalog: Catalog): ReadonlySet<string> => {
  const capabilities = [...catalog.capabilities.values()];
  const sources = capabilities.filter((capability) => capability.untrusted).flatMap(({ provides }) => provides);
  const facts = new Set([...declaredUntrusted(catalog), ...sources]);
  if (facts.size === 0) return facts;
  for (const { each } of catalog.goals.values()) {
    for (const name of Object.keys(each?.with ?? {})) facts.add(name);
  }
  const readers = new Map<string, Capability[]>();
  for (const capability of capabilities) {
    for (const fact of [...capability.needs, ...capability.optional]) append(readers, fact, capability);
  }
  for (const fact of facts) {
    for (const name of (readers.get(fact) ?? []).flatMap(({ provides }) => provides)) facts.add(name);
  }
  return facts;
});

/** Facts that every plan derives from outside text: no caller supplies them, and each provider is tainted. */
const certainFacts = memoise((catalog: Catalog): ReadonlySet<string> => {
  const supplied = new Set(
    [...catalog.goals.values()].flatMap((goal) => [...goal.inputs, ...goal.optional, ...goal.given]),
  );
  const facts = new Set(declaredUntrusted(catalog));
  const tainted = new Set<Capability>();
  const taintedProviders = new Map<string, number>();
  const taint = (capability: Capability): void => {
    if (tainted.has(capability)) return;
    tainted.add(capability);
    for (const fact of capability.provides) {
      const count = (taintedProviders.get(fact) ?? 0) + 1;
      taintedProviders.set(fact, count);
      if (count === catalog.providers.get(fact)?.length && !supplied.has(fact)) facts.add(fact);
    }
  };
  const readers = new Map<string, Capability[]>();
  for (const capability of catalog.capabilities.values()) {
    if (capability.untrusted) taint(capability);
    for (const fact of requiredCallFacts(capability)) append(readers, fact, capability);
  }
  for (const fact of facts) readers.get(fact)?.forEach(taint);
  return facts;
});
