import type { CatalogDefinition } from "../../dist/index.js";
import { SEVEN_STEPS, type Work } from "../runs/contender.js";

const POLICY = `
  permit (principal, action, resource) when { context.effect == "read" };
  permit (principal in Role::"technician", action == Action::"release", resource);`;

export const LIMITED_RATE = 100;

/** Seven no-op steps, with Cedar, a guard, a locked write and its check. */
export function benchCatalog(work: Work): CatalogDefinition {
  const capabilities = SEVEN_STEPS.map(({ id, after, write }) => {
    const basics = { id, effect: "read" as const, run: () => work.step(undefined) };
    if (id === "verify") return { ...basics, requires: ["permitId"], expect: "result.ok" };
    const step = { ...basics, requires: ["permitId", ...after], provides: [id] };
    return write ? { ...step, effect: "write" as const, resource: "permit/${facts.permitId}", verify: "verify" } : step;
  });
  return {
    capabilities,
    constraints: [{ id: "decided", before: "release", expression: "facts.decision.ok" }],
    goals: [{ id: "main", inputs: ["permitId"], achieve: ["release"] }],
    policies: [{ text: POLICY }],
    tenants: [{ id: "limited", quota: { requestsPerSecond: LIMITED_RATE } }],
  };
}
