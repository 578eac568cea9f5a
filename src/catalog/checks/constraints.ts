import type { Constraint } from "../../model/constraint.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import { checkSnippets, expressionAt, STEP_VARIABLES, templatesAt } from "../snippet.js";

export function checkConstraint(
  { expression, message, before, except, hard }: Constraint,
  place: Place,
  problems: Problems,
): void {
  const variables = before === undefined ? ["plan", ...STEP_VARIABLES] : [...STEP_VARIABLES, "totals"];
  checkSnippets(
    [...expressionAt(expression, ["expression"], variables), ...templatesAt(message, ["message"], variables)],
    place,
    problems,
  );
  if (before === undefined && except !== undefined) {
    const hint = "Add `before` to make it a guard, or remove `except`.";
    problems.error("MISSING_KEY", at(place, "except"), "`except` needs `before`.", hint);
  }
  if (before !== undefined && !hard) {
    const hint = "Remove `hard: false`. To prefer some plans, write a soft constraint over `plan`, with no `before`.";
    problems.error("SOFT_GUARD", at(place, "hard"), "a guard cannot be soft.", hint);
  }
}
