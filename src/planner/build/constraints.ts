import type { Constraint } from "../../model/constraint.js";
import type { Truth } from "../../policy/step.js";

export interface ConstraintReport {
  satisfied: Constraint[];
  /** Hard ones that are false, or cannot be shown to be true. */
  violated: Constraint[];
  /** Soft ones that do not hold. */
  unmet: Constraint[];
  /** Those left for later, which count neither way. */
  deferred: Constraint[];
  /** What the unmet ones add to the ranking's soft figure. */
  penalty: number;
}

/** Sorts whole-plan constraints by what `truthOf` says of each. Unknown is never taken for true. */
export function reportConstraints(
  constraints: readonly Constraint[],
  truthOf: (expression: string) => Truth["truth"] | "deferred",
): ConstraintReport {
  const report: ConstraintReport = { satisfied: [], violated: [], unmet: [], deferred: [], penalty: 0 };
  for (const constraint of constraints) {
    const truth = truthOf(constraint.expression);
    if (truth === "true") report.satisfied.push(constraint);
    else if (truth === "deferred") report.deferred.push(constraint);
    else if (constraint.hard) report.violated.push(constraint);
    else {
      report.unmet.push(constraint);
      report.penalty += 1 + Math.max(0, constraint.priority);
    }
  }
  return report;
}
