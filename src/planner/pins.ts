import type { Catalog } from "../model/catalog.js";
import { digestOf } from "../model/digest.js";
import { setOwn } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import { memoise } from "../model/memoise.js";
import type { Agent, Tenant } from "../model/organisation.js";
import type { Pins, Plan, PlanStep } from "../model/plan.js";
import type { Trigger } from "../model/run.js";

export interface PinChange {
  trigger: Trigger;
  what: string;
}

const goalDigest = memoise((goal: Goal) => digestOf({ ...goal, description: undefined, triggers: undefined }));
const agentDigest = memoise(({ version, roles, tenants, trust, service }: Agent) =>
  digestOf({ version, roles, tenants, trust, service }),
);
const tenantDigest = memoise(({ exclude, agentVersions, minConfidence, maxRisk, maxCost, deadlineMs }: Tenant) =>
  digestOf({ exclude, agentVersions, minConfidence, maxRisk, maxCost, deadlineMs }),
);

/** The digests of everything that these steps rest on. */
export function pinsOf(catalog: Catalog, tenant: string, steps: readonly PlanStep[], goal?: Goal): Pins {
  const ids = pinnedCapabilityIds(catalog, steps);
  const capabilities: Record<string, string> = {};
  for (const id of ids) setOwn(capabilities, id, catalog.digests.capability(id));
  const pins: Pins = {
    capabilities,
    guards: catalog.digests.guards(ids),
    policies: catalog.digests.policies(tenant),
    versions: { ...catalog.versions },
  };
  if (goal !== undefined) pins.goal = goalDigest(goal);
  const settings = catalog.tenants.get(tenant);
  if (settings !== undefined) pins.tenant = tenantDigest(settings);
  const agents = steps.flatMap((step) => (step.agentId === undefined ? [] : (catalog.agents.get(step.agentId) ?? [])));
  if (agents.length > 0) pins.agents = Object.fromEntries(agents.map((agent) => [agent.id, agentDigest(agent)]));
  return pins;
}

function pinnedCapabilityIds(catalog: Catalog, steps: readonly PlanStep[]): string[] {
  const ids = new Set<string>();
  for (const step of steps) {
    const id = step.reuses?.source ?? step.capabilityId;
    ids.add(id);
    const compensation = step.reuses === undefined ? catalog.capabilities.get(id)?.compensation : undefined;
    if (compensation === undefined) continue;
    ids.add(compensation);
    const verifier = catalog.capabilities.get(compensation)?.verify;
    if (typeof verifier === "string") ids.add(verifier);
  }
  return [...ids].sort();
}

const lastChecked = new WeakMap<Plan, { catalog: Catalog; tenant: string; changes: readonly PinChange[] }>();

/** What has changed since the plan was made. Empty if it still stands. */
export function changedPins(catalog: Catalog, tenant: string, plan: Plan): PinChange[] {
  let checked = lastChecked.get(plan);
  if (checked?.catalog !== catalog || checked.tenant !== tenant) {
    checked = { catalog, tenant, changes: findChanges(catalog, tenant, plan) };
    lastChecked.set(plan, checked);
  }
  return [...checked.changes];
}

function findChanges(catalog: Catalog, tenant: string, plan: Plan): PinChange[] {
  const { pins } = plan;
  const changes = [...capabilityChanges(catalog, pins), ...ruleChanges(catalog, tenant, pins)];
  for (const part of [plan, plan.each?.item, plan.each?.otherwise]) {
    if (part?.goalId === undefined || part.pins.goal === undefined) continue;
    const goal = catalog.goals.get(part.goalId);
    if (goal === undefined || goalDigest(goal) !== part.pins.goal) {
      changes.push({ trigger: "WORKFLOW_CHANGED", what: `goal ${part.goalId}` });
    }
  }
  if (pins.versions.knowledge !== catalog.versions.knowledge) {
    changes.push({ trigger: "KNOWLEDGE_CHANGED", what: "the knowledge version" });
  }
  if (pins.versions.agent !== catalog.versions.agent) {
    changes.push({ trigger: "CAPABILITY_CHANGED", what: "the agent version" });
  }
  return changes;
}

function capabilityChanges(catalog: Catalog, pins: Pins): PinChange[] {
  const changes: PinChange[] = [];
  for (const [id, digest] of Object.entries(pins.capabilities)) {
    if (!catalog.capabilities.has(id) || catalog.digests.capability(id) !== digest) {
      changes.push({ trigger: "CAPABILITY_CHANGED", what: `capability ${id}` });
    }
  }
  for (const [id, digest] of Object.entries(pins.agents ?? {})) {
    const agent = catalog.agents.get(id);
    if (agent === undefined || agentDigest(agent) !== digest) {
      changes.push({ trigger: "AUTHORITY_CHANGED", what: `agent ${id}` });
    }
  }
  return changes;
}

function ruleChanges(catalog: Catalog, tenant: string, pins: Pins): PinChange[] {
  const changes: PinChange[] = [];
  const ids = Object.keys(pins.capabilities).filter((id) => catalog.capabilities.has(id));
  if (catalog.digests.guards(ids.sort()) !== pins.guards)
    changes.push({ trigger: "POLICY_CHANGED", what: "the guards" });
  if (catalog.digests.policies(tenant) !== pins.policies) {
    changes.push({ trigger: "POLICY_CHANGED", what: "the policies" });
  }
  const settings = catalog.tenants.get(tenant);
  if ((settings && tenantDigest(settings)) !== pins.tenant) {
    changes.push({ trigger: "POLICY_CHANGED", what: `the limits of tenant ${tenant}` });
  }
  return changes;
}
