import type { Capability } from "../model/capability.js";
import type { Catalog, PolicySource } from "../model/catalog.js";
import type { Constraint } from "../model/constraint.js";
import { digestOf, sha256 } from "../model/digest.js";
import type { Handler } from "../model/handler.js";
import type { ModelEntry } from "../model/language-model.js";
import type { Service } from "../model/service.js";
import type { CatalogContent } from "./assemble.js";

type Indexes = Pick<Catalog, "capabilities" | "facts" | "services">;

export function digestsOf(content: CatalogContent, indexes: Indexes): Catalog["digests"] {
  const { knownDigests } = content;
  const capability = memoised((id: string) => {
    const found = indexes.capabilities.get(id);
    if (found === undefined) return digestOf(null);
    return knownDigests?.capabilities[id] ?? digestOf(describeCapability(found, content, indexes));
  });
  const constraint = memoised((rule: Constraint) => digestOf({ ...rule, before: undefined, except: undefined }));
  const guardsOn = memoised((id: string) => {
    const { guards = [], totals } = indexes.capabilities.get(id) ?? {};
    if (totals !== undefined) return digestOf([id, guards.map(constraint), totals]);
    return guards.length === 0 ? "" : digestOf([id, guards.map(constraint)]);
  });
  const planRules = memoised(() => digestOfSet(content.planConstraints.map(constraint)));
  const guards = (ids: Iterable<string>): string =>
    digestOfSet([planRules(undefined), ...new Set(Array.from(ids, guardsOn).filter((digest) => digest !== ""))]);

  const namedTenants = new Set(content.policies.map(({ tenant }) => tenant));
  const policies = memoised((tenant: string | undefined) => {
    const applying = content.policies.filter((policy) => policy.tenant === undefined || policy.tenant === tenant);
    // With no policy at all the built-in one holds, which is not the same as none that applies.
    return digestOfSet([String(content.policies.length === 0), ...applying.map(policyDigest)]);
  });

  const whole = memoised(() => {
    const { goals, facts, pools, templates, agents, tenants, limits, versions } = content;
    const services = content.services.map((service) => describeService(service, content));
    return digestOf({
      capabilities: digestOfSet(content.capabilities.map(({ id }) => capability(id))),
      guards: guards(indexes.capabilities.keys()),
      declaredGuards: content.declaredGuards,
      policies: digestOfSet(content.policies.map(policyDigest)),
      sections: [goals, facts, pools, templates, agents, tenants, services].map((items) =>
        digestOfSet(items.map(digestOf)),
      ),
      models: digestIfAny(content.models),
      servers: digestIfAny(content.servers?.map((each) => ({ ...each, server: { ...each.server, cwd: undefined } }))),
      totals: digestIfAny(content.totals),
      tools: digestIfAny(content.tools),
      limits,
      versions,
    });
  });

  return {
    capability,
    guards,
    // Tenants that no policy names share one entry, so that the memo cannot grow with the requests.
    policies: (tenant) => policies(namedTenants.has(tenant) ? tenant : undefined),
    whole: () => knownDigests?.whole ?? whole(undefined),
  };
}

function memoised<Key>(compute: (key: Key) => string): (key: Key) => string {
  const known = new Map<Key, string>();
  return (key) => {
    let digest = known.get(key);
    if (digest === undefined) {
      digest = compute(key);
      known.set(key, digest);
    }
    return digest;
  };
}

function digestOfSet(digests: string[]): string {
  return sha256(digests.sort().join());
}

export function digestOfGuards(guards: readonly Constraint[]): string | undefined {
  return digestIfAny(
    guards.map((guard) => ({ ...guard, before: guard.before?.toSorted(), except: guard.except?.toSorted() })),
  );
}

/** A section that is not used changes no digest. */
function digestIfAny(items: readonly unknown[] | undefined): string | undefined {
  return items?.length ? digestOfSet(items.map(digestOf)) : undefined;
}

function policyDigest({ text, layer, tenant }: PolicySource): string {
  return digestOf({ text: text.trim(), layer, tenant });
}

/** Its guards and totals, and the facts that only they add, are left to the guards' own digest, so a change names its true cause. */
function describeCapability(capability: Capability, content: CatalogContent, indexes: Indexes): unknown {
  const {
    guards: _,
    guardFacts: __,
    totals: _totals,
    totalFacts: _totalFacts,
    needs,
    checkInput: _in,
    checkOutput: _out,
    run,
    dryRun,
    batch,
    ...plain
  } = capability;
  const names = new Set([...needs, ...plain.optional, ...plain.provides, ...plain.inputs, ...plain.outputs]);
  const describe = (handler: Handler | undefined): unknown => handler && describeHandler(handler, content, indexes);
  return {
    ...plain,
    // The order of a mapping's keys, which is layout, decides the order of these.
    callFacts: plain.callFacts.toSorted(),
    optional: plain.optional.toSorted(),
    run: describe(run),
    agentServices: run?.kind === "agent" ? describeAgentServices(capability, content, indexes) : undefined,
    dryRun: describe(dryRun),
    batch: batch && { maxSize: batch.maxSize, run: describe(batch.run) },
    facts: [...names].sort().flatMap((name) => indexes.facts.get(name) ?? []),
  };
}

/** Paths give way to content, so that a project may move. */
function describeHandler(handler: Handler, content: CatalogContent, indexes: Indexes): unknown {
  switch (handler.kind) {
    case "module":
      return { ...handler, path: content.modules[handler.path] };
    case "command":
      return { ...handler, cwd: undefined };
    case "worker":
      return { ...handler, folder: undefined };
    case "mcp":
      return { ...handler, server: { ...handler.server, cwd: undefined } };
    case "function":
      return { ...handler, call: undefined };
    case "sql":
    case "http": {
      const service = handler.service === undefined ? undefined : indexes.services.get(handler.service);
      return { ...handler, service: service && describeService(service, content) };
    }
    case "llm": {
      const serves = ({ id, roles }: ModelEntry): boolean =>
        handler.model === undefined ? roles.includes("default") || content.models?.length === 1 : id === handler.model;
      return { ...handler, entry: content.models?.find(serves) };
    }
    default:
      return handler;
  }
}

function describeAgentServices({ agents }: Capability, content: CatalogContent, indexes: Indexes): unknown {
  return agents.toSorted().map((id) => {
    const service = indexes.services.get(content.agents.find((agent) => agent.id === id)?.service ?? "");
    return service === undefined ? null : describeService(service, content);
  });
}

function describeService(service: Service, content: CatalogContent): unknown {
  const { auth } = service;
  return auth?.kind === "module" ? { ...service, auth: { ...auth, path: content.modules[auth.path] } } : service;
}
