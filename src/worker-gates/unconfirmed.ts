import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import type { PolicyEngine } from "../policy/decision.js";
import { judgeStep, viewStep } from "../policy/step.js";

/** Tells whether anyone that the policies speak of might get a capability called with no confirmation. */
export function mayGoUnconfirmed(
  catalog: Catalog,
  policy: PolicyEngine,
  tenant: string,
): (capability: Capability) => boolean {
  const text = catalog.policies.map((source) => source.text).join("\n");
  const named = (type: string): string[] => [
    ...new Set([...text.matchAll(new RegExp(`${type}::"([^"\\\\]*)"`, "g"))].map(([, id = ""]) => id)),
  ];
  const roles = named("Role");
  const people: Principal[] = [
    ...[[], roles, ...roles.map((role) => [role])].map((held) => ({ tenant, user: "anyone", roles: held })),
    ...named("User").map((user) => ({ tenant, user, roles: [] })),
  ];
  return (capability) =>
    people.some((principal) => {
      const pending = new Set([...capability.needs, ...capability.optional]);
      const view = viewStep({ capability, facts: newFacts(), pending, principal, now: Date.now() });
      const decision = judgeStep(view, policy, { records: 1, reusedEvidence: false, untrusted: false });
      return decision.outcome !== "deny" && decision.confirmations.length === 0;
    });
}
