import { isRecord } from "../../model/facts.js";
import type { Each } from "../../model/goal.js";
import { compileExpression, type Scope } from "../../policy/expression.js";
import { firstPageProblem } from "../../policy/guards.js";
import type { Session } from "../session.js";
import type { Gathered } from "../steps/gather.js";
import { eachBySlice, type Sliced } from "./slices.js";

/** What an entry of the list gives its goal, in the order of `each.with`. */
export type ItemInputs = readonly (readonly [name: string, value: unknown])[];

export function eachOf({ state, world }: Session): Each | undefined {
  const { goalId } = state.root;
  return goalId === undefined ? undefined : world.catalog.goals.get(goalId)?.each;
}

/** Throws if the list, or a fact that its items take, rests on a read that left pages unread. */
export function requireWholeLists({ firstPages }: Gathered): void {
  const [partlyRead] = firstPages?.values() ?? [];
  if (partlyRead !== undefined) throw new Error(`\`each\` needs the whole list, but ${firstPageProblem(partlyRead)}`);
}

/**
 * The list's items by `textOfInputs`. Entries that give the same inputs are one item, so that nothing is written
 * twice. It throws if the list or an entry is unfit.
 */
export function* itemsIn(session: Session, each: Each, scope: Scope): Sliced<Map<string, ItemInputs>> {
  const items = new Map<string, ItemInputs>();
  yield* eachBySlice(listOf(session, each, scope.facts[each.in]), (item, index) => {
    const inputs = Object.entries(each.with).map(([name, source]) => {
      const evaluated = compileExpression(source).evaluate({ ...scope, item });
      const where = `Item ${index} of "${each.in}"`;
      if (!evaluated.known) throw new Error(`${where} gives no "${name}": ${evaluated.reason}`);
      const problem = session.world.catalog.checkFact(name, evaluated.value);
      if (problem !== undefined) throw new Error(`${where} gives a "${name}" that does not fit its schema: ${problem}`);
      return [name, evaluated.value] as const;
    });
    const text = textOfInputs(inputs);
    if (!items.has(text)) items.set(text, inputs);
  });
  return items;
}

export function textOfInputs(inputs: ItemInputs): string {
  return JSON.stringify(inputs, inKeyOrder);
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

function inKeyOrder(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return { bigint: value.toString() };
  if (value instanceof Map || value instanceof Set) return [...value];
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
