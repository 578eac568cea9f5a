import { parsePhrase, phraseFault } from "../../model/trigger-phrase.js";
import type { Declarations, Entry } from "../build/declarations.js";
import { distinct } from "../build/draft.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import type { GoalFields } from "../schema/goal.js";
import { checkSnippets, expressionAt, expressionsAt, STEP_VARIABLES } from "../snippet.js";
import type { References } from "./references.js";

export function checkGoal(
  entry: Entry<GoalFields>,
  declarations: Declarations,
  references: References,
  problems: Problems,
): void {
  const { value: goal, place, broken } = entry;
  references.checkAll("capabilities", goal.mandatory, place, "mandatory");
  references.check("agents", goal.affinity, at(place, "affinity"));
  const conditions = (goal.achieve ?? []).flatMap(({ when }, index) => expressionAt(when, ["achieve", index, "when"]));
  checkSnippets(
    [...conditions, ...expressionsAt(goal.each?.with, ["each", "with"], ["item", ...STEP_VARIABLES])],
    place,
    problems,
  );
  for (const name of goal.optional ?? []) {
    if (!goal.inputs?.includes(name)) continue;
    problems.error(
      "CONFLICTING_KEYS",
      at(place, "optional"),
      `"${name}" is both an input and optional.`,
      "List it once.",
    );
  }
  if (goal.achieve !== undefined && goal.each !== undefined) {
    problems.error(
      "CONFLICTING_KEYS",
      at(place, "each"),
      "it has both `achieve` and `each`.",
      "`each` stands in place of `achieve`.",
    );
  } else if (goal.achieve === undefined && goal.each === undefined && !broken) {
    problems.error(
      "MISSING_KEY",
      place,
      "achieve is missing.",
      "List the facts to reach under `achieve`, or use `each`.",
    );
  }
  references.check("goals", goal.each?.goal, at(place, "each", "goal"));
  references.check("goals", goal.each?.else, at(place, "each", "else"));
  checkItemGoals(entry, declarations, problems);
  if (!broken) checkTriggers(entry, problems);
}

function checkTriggers({ value: goal, place }: Entry<GoalFields>, problems: Problems): void {
  for (const [index, phrase] of (goal.triggers ?? []).entries()) {
    const fault = phraseFault(parsePhrase(phrase), distinct(goal.inputs, goal.optional));
    if (fault === undefined) continue;
    const hint = 'Write words, with inputs in braces: "open permit {permitId}".';
    problems.error("INVALID_TRIGGER", at(place, "triggers", index), `the trigger "${phrase}" ${fault}.`, hint);
  }
}

function checkItemGoals(
  { value: goal, place, broken }: Entry<GoalFields>,
  declarations: Declarations,
  problems: Problems,
): void {
  const { each } = goal;
  if (each === undefined || broken) return;
  const bound = Object.keys(each.with ?? {});
  const supplied = new Set(distinct(bound, goal.inputs));
  const accepted = new Set<string>();
  for (const key of ["goal", "else"] as const) {
    const id = each[key];
    if (id === undefined) continue;
    const entry = declarations.goals.get(id);
    if (entry === undefined || entry.broken) return;
    if (entry.value.each !== undefined) {
      problems.error(
        "UNSUPPORTED",
        at(place, "each", key),
        `"${id}" has an \`each\` of its own.`,
        "Name a goal that has `achieve`.",
      );
      return;
    }
    for (const name of distinct(entry.value.inputs, entry.value.optional)) accepted.add(name);
    for (const name of entry.value.inputs ?? []) {
      if (supplied.has(name)) continue;
      const message = `the goal "${id}" needs the input "${name}", which each.with does not give.`;
      problems.error("MISSING_INPUT", at(place, "each", "with"), message, `Add it, as in: with: { ${name}: item.id }`);
    }
  }
  for (const name of bound) {
    if (accepted.has(name)) continue;
    const message = `each.with gives "${name}", which is no input of the item's goal.`;
    problems.error("UNKNOWN_FACT", at(place, "each", "with", name), message, problems.suggest(name, accepted));
  }
}
