import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import type { CatalogDefinition } from "../catalog/definition.js";
import { NoPlanError } from "../model/no-plan.js";
import type { Plan } from "../model/plan.js";
import type { PlanningResult } from "../model/planning.js";
import type { PlanOptions } from "../runs/options.js";
import { DEMO_CATALOG, type Stage } from "./stage.js";

export interface ComparedPlans {
  plans: readonly { name: string; approach: string; plan: Plan; verdict: "chosen" | "slower" | "ruled out" }[];
  /** In the planner's words. */
  whyNotC: readonly string[];
}

function oneStepAtATime(catalog: CatalogDefinition): CatalogDefinition {
  const capabilities = catalog.capabilities?.map((capability) => ({ ...capability, uses: { worker: 1 } }));
  return { ...catalog, capabilities, pools: [{ id: "worker", capacity: 1 }] };
}

function withoutThreshold(catalog: CatalogDefinition): CatalogDefinition {
  return { ...catalog, goals: catalog.goals?.map((goal) => ({ ...goal, minConfidence: 0 })) };
}

function selected(result: PlanningResult): Plan {
  if (result.selectedPlan === undefined) throw new NoPlanError(result);
  return result.selectedPlan;
}

/** Asks the planner three times for its fastest plan. Only B's question is put to the catalog as it is. */
export async function comparePlans(stage: Stage, request: PlanOptions): Promise<ComparedPlans> {
  const catalog = load(readFileSync(DEMO_CATALOG, "utf8")) as CatalogDefinition;
  const fastest: PlanOptions = { ...request, objective: "MINIMIZE_LATENCY" };
  const a = await (await stage.open(oneStepAtATime(catalog))).plan("release", fastest);
  const b = await stage.rumo.plan("release", fastest);
  const c = await (await stage.open(withoutThreshold(catalog))).plan("release", fastest);
  return {
    plans: [
      { name: "A", approach: "the steps in sequence", plan: selected(a), verdict: "slower" },
      { name: "B", approach: "the three checks in parallel", plan: selected(b), verdict: "chosen" },
      { name: "C", approach: "the earlier checks reused as evidence", plan: selected(c), verdict: "ruled out" },
    ],
    whyNotC: b.rejectedReasons.filter((reason) => reason.includes("reuse")),
  };
}
