import type { Capability } from "../../model/capability.js";
import type { Agent } from "../../model/organisation.js";
import type { Conditions, ObservedEstimate } from "../../model/planning.js";
import type { Situation } from "../situation.js";
import type { Price } from "./candidate.js";

/** Enough to rank a degraded agent in a lower band of reliability than a healthy one. */
const DEGRADED_RELIABILITY = 0.9;

export type Pricing = (capability: Capability, agent?: Agent) => Price;

export function pricingFor(conditions: Conditions): Pricing {
  const estimates = new Map<string, ObservedEstimate>();
  for (const estimate of conditions.estimates ?? [])
    estimates.set(keyOf(estimate.capabilityId, estimate.agentId), estimate);
  const observedFor = ({ id, origin }: Capability, agent?: Agent): ObservedEstimate | undefined =>
    estimates.size === 0 ? undefined : (estimates.get(keyOf(id, agent?.id)) ?? estimates.get(keyOf(origin, agent?.id)));

  return (capability, agent) => {
    // What was observed of an agent already holds its share. What was observed of the capability does not.
    const ofAgent = agent && observedFor(capability, agent);
    const observed = observedFor(capability);
    const declaredMs = capability.latencyMs + capability.queueMs + capability.networkMs + capability.modelMs;
    const callMs = ofAgent?.latencyMs ?? (observed?.latencyMs ?? declaredMs) + (agent?.latencyMs ?? 0);
    const reliability = ofAgent?.reliability ?? observed?.reliability ?? capability.reliability;
    return {
      latencyMs: callMs + poolWaitOf(capability, conditions),
      cost: ofAgent?.cost ?? (observed?.cost ?? capability.cost) + (agent?.cost ?? 0),
      risk: capability.risk,
      confidence: Math.min(capability.confidence, agent?.trust ?? 1),
      reliability: agent?.health === "degraded" ? reliability * DEGRADED_RELIABILITY : reliability,
      basis: ofAgent?.basis ?? observed?.basis,
    };
  };
}

export function priceOfReuse({ catalog }: Situation, fact: string, source: Capability): Price {
  const reuse = catalog.facts.get(fact)?.reuse;
  const confidence = reuse?.confidence ?? source.confidence;
  return { latencyMs: 0, cost: 0, risk: reuse?.risk ?? "LOW", confidence, reliability: 1 };
}

function keyOf(capabilityId: string, agentId: string | undefined): string {
  return JSON.stringify([capabilityId, agentId]);
}

/** A step waits for all of its pools at once. */
function poolWaitOf(capability: Capability, { poolWaitMs }: Conditions): number {
  if (poolWaitMs === undefined) return 0;
  const waits = Object.keys(capability.uses).map((pool) => (Object.hasOwn(poolWaitMs, pool) ? poolWaitMs[pool] : 0));
  return Math.max(0, ...waits.map((wait) => wait ?? 0));
}
