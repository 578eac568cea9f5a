import { type Capability, isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { append } from "../../model/multimap.js";
import type { PlanStep, Robustness } from "../../model/plan.js";
import { systemOf } from "../impact.js";
import type { PlanDraft } from "./assemble.js";
import { rounded, unverifiedWrites } from "./score.js";

const IN_PROCESS = new Set<string | undefined>([undefined, "expr", "function", "module"]);

export function robustnessOf(catalog: Catalog, draft: PlanDraft, isAllowed: (id: string) => boolean): Robustness {
  const supplied = suppliedFacts(draft);
  const singlePointsOfFailure: string[] = [];
  const systems = new Set<string>();
  let unrepeatable = 0;
  for (const step of draft.steps) {
    const capability = step.reuses === undefined ? catalog.capabilities.get(step.capabilityId) : undefined;
    // Evidence and expressions call nothing, so no outage reaches them.
    if (capability === undefined || capability.run?.kind === "expr") continue;
    const facts = supplied.get(step.id) ?? [];
    const isReplaceable =
      hasFallbackAgent(catalog, capability, step) ||
      (facts.length > 0 && facts.every((fact) => hasOtherProvider(catalog, capability, fact, isAllowed)));
    if (!isReplaceable) singlePointsOfFailure.push(step.id);
    if (step.agentId !== undefined) systems.add(`agent ${step.agentId}`);
    else if (!IN_PROCESS.has(capability.run?.kind)) systems.add(systemOf(catalog, capability));
    if (!capability.idempotent || capability.retry.attempts < 2) unrepeatable++;
  }
  const share = (count: number): number => count / Math.max(1, draft.steps.length);
  const weakness =
    0.4 * share(singlePointsOfFailure.length) +
    0.2 * share(unrepeatable) +
    0.2 * share(unverifiedWrites(draft.steps).length) +
    0.1 * (systems.size / (systems.size + 1)) +
    0.1 * (draft.steps.length / (draft.steps.length + 10));
  return { score: rounded(1 - weakness), singlePointsOfFailure, externalSystems: systems.size };
}

/** By step id: the facts that the plan takes from it. */
export function suppliedFacts({ steps, outputs }: Pick<PlanDraft, "steps" | "outputs">): Map<string, string[]> {
  const supplied = new Map<string, string[]>();
  for (const { bindings } of [...steps, { bindings: outputs }]) {
    for (const { name, step, fact } of bindings) if (step !== undefined) append(supplied, step, fact ?? name);
  }
  return supplied;
}

function hasFallbackAgent(catalog: Catalog, capability: Capability, { agentId }: PlanStep): boolean {
  const fallbacks = agentId === undefined ? [] : (catalog.agents.get(agentId)?.fallback ?? []);
  return fallbacks.some((id) => capability.agents.includes(id) && catalog.agents.get(id)?.health !== "down");
}

function hasOtherProvider(
  catalog: Catalog,
  own: Capability,
  fact: string,
  isAllowed: (id: string) => boolean,
): boolean {
  const mayReplace = (other: Capability): boolean =>
    isWrite(own) ? other.fallbackFor.includes(own.id) : !isWrite(other);
  return (catalog.providers.get(fact) ?? []).some((other) => other !== own && mayReplace(other) && isAllowed(other.id));
}
