import type { Goal } from "../../model/goal.js";
import type { GoalFields } from "../schema/goal.js";
import { factsOf } from "../snippet.js";
import { distinct, NO_ENTRIES } from "./draft.js";

export function goalFrom(fields: GoalFields): Goal {
  const each = fields.each && { ...fields.each, with: fields.each.with ?? NO_ENTRIES };
  const optional = distinct(fields.optional);
  const perItem = Object.values(each?.with ?? {}).flatMap((source) => factsOf(source));
  const listFacts =
    each &&
    distinct(
      [each.in],
      perItem.filter((fact) => !optional.includes(fact)),
    );
  return {
    ...fields,
    achieve: listFacts?.map((fact) => ({ fact })) ?? fields.achieve ?? [],
    inputs: distinct(fields.inputs),
    optional,
    given: distinct(fields.given),
    objective: fields.objective ?? "COMPLETE_TASK",
    mandatory: distinct(fields.mandatory),
    onFailure: fields.onFailure ?? "compensate",
    each,
    triggers: distinct(fields.triggers),
  };
}
