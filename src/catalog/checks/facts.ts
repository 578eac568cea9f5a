import { messageOf } from "../../model/diagnostic.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { compileSchema } from "../json-schema.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";

export function checkFactDeclarations(
  declarations: Declarations,
  drafts: ReadonlyMap<string, Draft>,
  problems: Problems,
): void {
  if (declarations.facts.size === 0) return;
  const used = factsInUse(declarations, drafts);
  for (const { value: fact, place, broken } of declarations.facts.values()) {
    try {
      if (fact.schema !== undefined) compileSchema(fact.schema);
    } catch (error) {
      const message = `schema is not a JSON Schema: ${messageOf(error)}`;
      problems.error("INVALID_SCHEMA", at(place, "schema"), message, "For example: { type: integer, minimum: 1 }");
    }
    if (fact.reuse !== undefined && fact.maxAgeMs === undefined && !broken) {
      problems.warn("NEVER_REUSED", at(place, "reuse"), "`reuse` has no effect without `maxAgeMs`.", "Add `maxAgeMs`.");
    }
    // A misspelt id would leave the real fact without its schema, or not sensitive.
    if (!used.has(fact.id) && !declarations.mayBeUnread(fact.id)) {
      problems.warn("UNUSED_FACT", at(place, "id"), "no capability or goal uses it.", problems.suggest(fact.id, used));
    }
  }
}

function factsInUse(declarations: Declarations, drafts: ReadonlyMap<string, Draft>): Set<string> {
  const used = new Set<string>();
  function add(...lists: (readonly string[] | undefined)[]): void {
    for (const list of lists) for (const name of list ?? []) used.add(name);
  }
  for (const { capability } of drafts.values()) add(capability.needs, capability.optional, capability.provides);
  // A fact that a patch has put out of use is not misspelt, and its file may be an import that is not to be edited.
  for (const { original } of declarations.capabilities.values()) {
    add(original?.requires, original?.optional, original?.provides);
  }
  for (const { value: goal } of declarations.goals.values()) add(goal.inputs, goal.optional, goal.given);
  return used;
}
