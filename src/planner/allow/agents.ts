import type { Capability } from "../../model/capability.js";
import type { Agent } from "../../model/organisation.js";
import type { Exclusion } from "../../model/planning.js";
import type { Situation } from "../situation.js";

/** Why this agent may not perform this capability. Its authority is for policy to judge. */
export function objectionToAgent(situation: Situation, capability: Capability, agent: Agent): string | undefined {
  const { principal, tenant, say } = situation;
  if (agent.tenants !== undefined && !agent.tenants.includes(principal.tenant)) return say.agentNotForTenant(agent.id);
  const versions = tenant?.agentVersions ?? {};
  const required = Object.hasOwn(versions, agent.id) ? versions[agent.id] : undefined;
  if (required !== undefined && required !== agent.version) return say.agentVersion(agent.id, agent.version, required);
  if (hasFailed(situation, capability, agent)) return say.agentFailed(agent.id);
  if (isDown(situation, capability, agent)) return say.agentDown(agent.id);

  const replaced = replacedAgents(situation, capability);
  if (replaced.length === 0 || replaced.some(({ fallback }) => fallback.includes(agent.id))) return undefined;
  return say.agentNotFallback(agent.id, replaced.map(({ id }) => id).join(", "));
}

/** The agents that had this work and lost it: those that failed, and the goal's own if it is down. */
function replacedAgents(situation: Situation, capability: Capability): Agent[] {
  const agents = capability.agents.flatMap((id) => situation.catalog.agents.get(id) ?? []);
  return agents.filter(
    (agent) =>
      hasFailed(situation, capability, agent) ||
      (agent.id === situation.goal.affinity && isDown(situation, capability, agent)),
  );
}

function hasFailed({ progress }: Situation, capability: Capability, agent: Agent): boolean {
  return (progress?.failed ?? []).some(
    ({ capabilityId, agentId }) => capabilityId === capability.id && agentId === agent.id,
  );
}

function isDown({ conditions }: Situation, capability: Capability, agent: Agent): boolean {
  const names = (exclusion: Exclusion): boolean => exclusion.agentId === agent.id && covers(exclusion, capability);
  return agent.health === "down" || (conditions.unavailable ?? []).some(names);
}

/** An outage of a capability is an outage of every `use` of it. */
export function covers({ capabilityId }: Exclusion, capability: Capability): boolean {
  return capabilityId === capability.id || capabilityId === capability.origin;
}
