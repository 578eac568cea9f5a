import { RumoError } from "../model/diagnostic.js";
import type { PlanDocument } from "../model/validation.js";

/** In place of a tool's name, which never has a space. */
export const RUN_REQUEST = "rumo run";

/** What an agent asks to have run. */
export type Work = { goal: string } | { plan: PlanDocument | string };

export function goalOrPlan({ goal, plan }: { goal?: string; plan?: PlanDocument | string }): Work {
  if (goal !== undefined && plan === undefined) return { goal };
  if (plan !== undefined && goal === undefined) return { plan };
  throw new RumoError("invalid", "INVALID_OPTION", 'Give either "goal" or "plan".');
}
