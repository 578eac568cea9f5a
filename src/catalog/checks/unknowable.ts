import { TOOL_FACTS } from "../../model/tool-call.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { factsOf } from "../snippet.js";

/** Finds what is judged or called at a moment when one of its facts cannot be known. */
export function checkUnknowableFacts(
  declarations: Declarations,
  drafts: ReadonlyMap<string, Draft>,
  problems: Problems,
): void {
  const wholePlan = [...declarations.constraints.values()].filter(({ value }) => value.before === undefined);
  const undone = [...drafts.values()].filter(({ declared }) => declared.compensation !== undefined);
  if (wholePlan.length + undone.length === 0) return;
  const { supplied, provided } = origins(declarations, drafts);

  for (const { value: constraint, place, broken } of wholePlan) {
    const fact = broken ? undefined : factsOf(constraint.expression).find((name) => !supplied.has(name));
    if (fact === undefined) continue;
    const where = at(place, "expression");
    if (provided.has(fact)) {
      const message = `it judges a whole plan, before any step has run, so it can never see "${fact}".`;
      problems.error("FACT_NOT_KNOWN", where, message, "Add `before` to make it a guard.");
    } else if (declarations.goals.size > 0) {
      const message = `it reads "${fact}", which is no goal's input.`;
      problems.warn("FACT_NOT_KNOWN", where, message, problems.suggest(fact, supplied));
    }
  }

  for (const { capability, place } of undone) {
    const { compensation, needs, optional } = capability;
    const isAtHand = (name: string): boolean =>
      supplied.has(name) || provided.has(name) || needs.includes(name) || optional.includes(name);
    const fact = drafts.get(compensation ?? "")?.capability.needs.find((name) => !isAtHand(name));
    if (fact === undefined) continue;
    const message = `its compensation needs "${fact}", which nothing provides, so it could not undo it.`;
    problems.warn(
      "FACT_NOT_KNOWN",
      at(place, "compensation"),
      message,
      problems.suggest(fact, [...needs, ...provided]),
    );
  }
}

/** The facts that a request can bring, and those that a step can. */
function origins(
  declarations: Declarations,
  drafts: ReadonlyMap<string, Draft>,
): { supplied: Set<string>; provided: Set<string> } {
  const supplied = new Set(declarations.tools.size + declarations.servers.size > 0 ? TOOL_FACTS : []);
  for (const { value: goal } of declarations.goals.values()) {
    for (const name of [goal.inputs ?? [], goal.optional ?? [], goal.given ?? []].flat()) supplied.add(name);
  }
  for (const { value: fact } of declarations.facts.values()) if (fact.literal) supplied.add(fact.id);
  return { supplied, provided: new Set([...drafts.values()].flatMap(({ capability }) => capability.provides)) };
}
