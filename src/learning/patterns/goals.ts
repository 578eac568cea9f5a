import type { Catalog } from "../../model/catalog.js";
import type { Artifact } from "../releases/artifact.js";
import { SLOT } from "./phrases.js";

/** The goal of that name, or the only one that the capability of that name achieves. */
export function goalFor(catalog: Catalog | undefined, intent: string): string | undefined {
  if (catalog === undefined) return undefined;
  if (catalog.goals.has(intent)) return intent;
  const provides = catalog.capabilities.get(intent)?.provides ?? [];
  const goals = [...catalog.goals.values()].filter(
    ({ achieve }) => achieve.length > 0 && achieve.every(({ fact }) => provides.includes(fact)),
  );
  return goals.length === 1 ? goals[0]?.id : undefined;
}

/** Slots take the goal's inputs in their declared order, which the reviewer must check. */
export function triggerFor(
  catalog: Catalog | undefined,
  wording: string | undefined,
  intent: string,
): Artifact | undefined {
  const goal = catalog?.goals.get(goalFor(catalog, intent) ?? "");
  if (goal === undefined || wording === undefined) return undefined;
  const [first = "", ...rest] = wording.split(SLOT);
  if (rest.length > 0 && rest.length !== goal.inputs.length) return undefined;
  const phrase = first + rest.map((text, index) => `{${goal.inputs[index]}}${text}`).join("");
  return { kind: "trigger", phrase, goal: goal.id };
}
