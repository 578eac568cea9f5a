import { newFacts } from "../../model/facts.js";
import type { Each } from "../../model/goal.js";
import type { PlanningRequest } from "../../model/planning.js";
import { warningsAbout } from "../explain/warnings.js";
import { type Situation, situationOf } from "../situation.js";
import { select } from "./select.js";
import type { Means, Selection } from "./selection.js";

/** Plans the goal, and under `each` first its item goals. An item without a plan leaves the whole without one. */
export function selectWithItems(situation: Situation, request: PlanningRequest, means: Means): Selection {
  const { each } = situation.goal;
  if (each === undefined) return select(situation, means);
  const item = selectItem(situation, request, means, each, each.goal);
  if (item.status !== "PLANNED") return item;
  const otherwise = each.else === undefined ? undefined : selectItem(situation, request, means, each, each.else);
  if (otherwise !== undefined && otherwise.status !== "PLANNED") return otherwise;

  const root = select(situation, means, { item: item.plan, ...(otherwise && { otherwise: otherwise.plan }) });
  if (root.status !== "PLANNED") return root;
  const items = otherwise === undefined ? [item] : [item, otherwise];
  const outcome = {
    ...root.outcome,
    complete: [root, ...items].every((part) => part.outcome.complete),
    optimal: [root, ...items].every((part) => part.outcome.optimal),
  };
  return { ...root, outcome, warnings: [...root.warnings, ...items.flatMap(({ warnings }) => warnings)] };
}

function selectItem(root: Situation, request: PlanningRequest, means: Means, each: Each, goalId: string): Selection {
  const { catalog, bounds, conditions, world, say } = root;
  const itemRequest: PlanningRequest = {
    goalId,
    principal: request.principal,
    now: request.now,
    facts: newFacts(),
    promised: Object.keys(each.with),
    preferences: { ...request.preferences, ...bounds },
    // Evidence is for the root's inputs, and says nothing of any item.
    conditions: { ...conditions, evidence: [] },
    runnable: request.runnable,
  };
  const situation = situationOf(catalog, itemRequest, world.withoutFacts());
  if (situation.goal.each !== undefined) return { status: "NO_PLAN", reasons: [say.nestedEach(goalId)] };
  const selection = select(situation, means);
  const ofItem = (line: string): string => say.forItem(goalId, line);
  if (selection.status === "PLANNED") return { ...selection, warnings: warningsAbout(selection).map(ofItem) };
  return { status: selection.status, reasons: selection.reasons.map(ofItem) };
}
