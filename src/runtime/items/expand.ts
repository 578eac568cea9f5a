import { messageOf } from "../../model/diagnostic.js";
import type { FactRefs, ValueRef } from "../../model/events.js";
import { isRecord } from "../../model/facts.js";
import type { Each } from "../../model/goal.js";
import { compileExpression, type Scope } from "../../policy/expression.js";
import { giveUp } from "../repair/give-up.js";
import type { Session } from "../session.js";
import { gatherSources } from "../steps/gather.js";

/** Makes a track for each item of the list that the run's own plan has found. */
export function expandItems(session: Session): void {
  const { root, principal } = session.state;
  const { goals, facts } = session.world.catalog;
  const each = root.goalId === undefined ? undefined : goals.get(root.goalId)?.each;
  const itemGoal = each && goals.get(each.goal);
  const gathered = gatherSources(session, root, root.outputs);
  try {
    if (each === undefined || itemGoal === undefined) throw new Error("The goal no longer has an `each`.");
    const list = listOf(session, each, gathered.facts[each.in]);
    const items = distinctItems(session, each, list, { facts: gathered.facts, principal, now: session.now });
    const sensitive = [each.in, ...Object.keys(each.with)].filter((name) => facts.get(name)?.sensitive);
    session.emit("ITEMS_FOUND", {
      goalId: itemGoal.id,
      onFailure: itemGoal.onFailure,
      items,
      duplicates: list.length - items.length,
      sensitive: sensitive.length > 0 ? sensitive : undefined,
      untrusted: gathered.untrusted || undefined,
    });
  } catch (error) {
    giveUp(session, root, session.error("INVALID_ITEMS", messageOf(error)));
  }
}

function listOf(session: Session, each: Each, value: unknown): readonly unknown[] {
  if (!Array.isArray(value)) {
    throw new Error(`"${each.in}" must be a list for \`each\`, but it is ${kindOf(value)}.`);
  }
  const { maxItems } = session.world.catalog.limits;
  if (value.length > maxItems)
    throw new Error(`"${each.in}" has ${value.length} items, and limits.maxItems is ${maxItems}.`);
  return value;
}

function kindOf(value: unknown): string {
  if (value === undefined) return "without a value";
  if (value === null) return "null";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** Items that give their goal the same inputs are one item, so that nothing is written twice. */
function distinctItems(session: Session, each: Each, list: readonly unknown[], scope: Scope): FactRefs[] {
  const items = new Map<string, FactRefs>();
  list.forEach((item, index) => {
    const inputs = Object.entries(each.with).map(([name, source]) => {
      const evaluated = compileExpression(source).evaluate({ ...scope, item });
      const where = `Item ${index} of "${each.in}"`;
      if (!evaluated.known) throw new Error(`${where} gives no "${name}": ${evaluated.reason}`);
      const problem = session.world.catalog.checkFact(name, evaluated.value);
      if (problem !== undefined) throw new Error(`${where} gives a "${name}" that does not fit its schema: ${problem}`);
      return [name, evaluated.value] as const;
    });
    const identity = JSON.stringify(inputs, inKeyOrder);
    if (items.has(identity)) return;
    items.set(
      identity,
      inputs.map(([name, value]): [string, ValueRef] => [name, session.vault.put(value)]),
    );
  });
  return [...items.values()];
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return { bigint: value.toString() };
  if (value instanceof Map || value instanceof Set) return [...value];
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
