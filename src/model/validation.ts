import { type Diagnostic, RumoError } from "./diagnostic.js";
import type { Objective } from "./goal.js";
import type { Plan } from "./plan.js";

/** A plan as a model, a program or a person writes it. */
export interface PlanDocument {
  steps: readonly {
    id?: string;
    capabilityId: string;
    /** By fact name: a literal, or `{ $step, path }`. */
    input?: Readonly<Record<string, unknown>>;
    dependsOn?: readonly string[];
    description?: string;
  }[];
  /** The facts to return. Default: those that no step takes. */
  outputs?: readonly string[];
  objective?: Objective;
  description?: string;
}

/** It never quotes a value, except through a constraint's own `message`. */
export interface PlanProblem extends Diagnostic {
  stepId?: string;
  constraintId?: string;
}

export interface Validation {
  valid: boolean;
  problems: readonly PlanProblem[];
  /** What would run, with the checks and the order that were added. Only if it is valid. */
  plan?: Plan;
  /** The goals whose bounds and mandatory steps it takes on. */
  goals?: readonly string[];
  /** Outputs that a run would not return, because they are sensitive. */
  withheld?: readonly string[];
  /** Keys that mean nothing to Rumo and were passed over, such as `steps[0].reason`. */
  ignored?: readonly string[];
}

/** A run could not start, because its plan was rejected. */
export class PlanRejectedError extends RumoError {
  readonly problems: readonly PlanProblem[];

  constructor(problems: readonly PlanProblem[]) {
    const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : "";
    super("noPlan", "PLAN_REJECTED", `The plan was rejected. ${problems[0]?.message}${more}`, problems);
    this.problems = problems;
  }
}
