import { RumoError } from "./diagnostic.js";
import type { PlanningResult } from "./planning.js";

/** A run could not start, because planning gave no plan. */
export class NoPlanError extends RumoError {
  readonly planning: PlanningResult;

  constructor(planning: PlanningResult) {
    const reasons = planning.rejectedReasons;
    const diagnostics = reasons.map((message) => ({ code: planning.status, message }));
    super("noPlan", planning.status, reasons[0] ?? "There is no plan for this goal.", diagnostics);
    this.planning = planning;
  }
}
