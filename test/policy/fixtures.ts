import type { Capability } from "../../src/model/capability.js";
import type { PolicySource } from "../../src/model/catalog.js";
import { type Facts, newFacts } from "../../src/model/facts.js";
import type { Principal } from "../../src/model/principal.js";
import type { PolicyQuestion } from "../../src/policy/decision.js";
import type { Scope } from "../../src/policy/expression.js";

export const ANA: Principal = { tenant: "acme", user: "ana", roles: ["clerk"] };
export const NOW = Date.parse("2030-03-10T02:30:00Z");

export function scopeOf(facts: Facts = {}, rest: Partial<Scope> = {}): Scope {
  return { facts: newFacts(facts), principal: ANA, now: NOW, ...rest };
}

/** Only the fields that policy reads. */
export function capabilityOf(fields: Partial<Capability> = {}): Capability {
  const id = fields.id ?? "pay";
  const defaults = { id, origin: id, effect: "write", risk: "LOW", resource: [], context: {}, guards: [] };
  return { ...defaults, needs: [], optional: [], ...fields } as Capability;
}

export function questionOf(fields: Partial<PolicyQuestion> = {}): PolicyQuestion {
  const defaults = { resources: [], context: {}, records: 1, reusedEvidence: false, untrusted: false };
  return { principal: ANA, capability: capabilityOf(), ...defaults, ...fields };
}

export function globalLayer(...texts: string[]): PolicySource[] {
  return [{ text: texts.join("\n"), layer: "global" }];
}
