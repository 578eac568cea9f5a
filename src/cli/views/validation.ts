import type { Validation } from "../../model/validation.js";
import { count } from "../terminal/figures.js";
import { green, red, type Text } from "../terminal/text.js";
import { diagnosticView } from "./diagnostics.js";
import { planView } from "./plan.js";
import type { Screen } from "./screen.js";

export function validationView({ plan, problems, goals, withheld, ignored }: Validation, { width }: Screen): Text[] {
  if (plan === undefined) {
    return [
      ...problems.flatMap((problem) => [...diagnosticView(problem), ""]),
      [red("✗ "), `The plan is rejected: ${count(problems.length, "problem")}.`],
    ];
  }
  return [
    ...planView(plan, width),
    "",
    ...(goals === undefined ? [] : [`It takes on the bounds and mandatory steps of: ${goals.join(", ")}.`]),
    ...(withheld === undefined ? [] : [`Sensitive, and so not returned: ${withheld.join(", ")}.`]),
    ...(ignored === undefined ? [] : [`Ignored: ${ignored.join(", ")}.`]),
    [green("✓ "), "The plan is valid."],
  ];
}
