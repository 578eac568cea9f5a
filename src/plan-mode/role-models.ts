import type { Model } from "../handlers/models/configuration.js";

const OUTPUT_LIMITS = { planner: 4096, executor: 8192, reviewer: 2048 } as const;
export type PlanModeRole = keyof typeof OUTPUT_LIMITS;

/** The model with its role's output limit. A `maxOutputTokens` that the catalog states can only lower that. */
export function inRole(model: Model, role: PlanModeRole): Model {
  const stated = model.statesOutputLimit ? model.maxOutputTokens : Number.POSITIVE_INFINITY;
  return { ...model, maxOutputTokens: Math.min(OUTPUT_LIMITS[role], stated) };
}
