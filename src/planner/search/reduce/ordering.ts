import { append } from "../../../model/multimap.js";
import type { Budget } from "../problem.js";
import { type Action, effortOf, type Task } from "./task.js";

type Edges = Map<Action, Action[]>;

/**
 * Adds the order that `after` and mandatory reads ask for. Two kinds yield to a dependency the other way: a mandatory
 * read leads every write, and a verifier leads the steps that name its operator in `after`. Where no choice of
 * suppliers could make them yield, they are plain order. False if the budget ends.
 */
export function addOrdering(task: Task, mandatory: ReadonlySet<Action>, budget: Budget): boolean {
  const after: Edges = new Map();
  const leads: Edges = new Map();
  const ledBy: Edges = new Map();
  const lead = (first: Action, second: Action): void => {
    append(leads, first, second);
    append(ledBy, second, first);
  };
  const writes = mandatory.size > 0 ? task.actions.filter((action) => action.operator.write) : [];
  for (const read of mandatory) {
    if (read.operator.write) continue;
    if (!budget.spend(8 * writes.length)) return false;
    for (const write of writes) lead(read, write);
  }
  let bySource: Map<number, Action[]> | undefined;
  for (const action of task.actions) {
    for (const source of action.operator.after) {
      bySource ??= groupBySource(task.actions);
      for (const named of source === action.source ? [] : (bySource.get(source) ?? [])) {
        if (!budget.spend(8)) return false;
        if (named.verifies) lead(named, action);
        else append(after, action, named);
      }
    }
  }

  const settled: [first: Action, second: Action][] = [];
  for (const [first, seconds] of leads) {
    const ancestors = possibleAncestors(first, [after, ledBy], budget);
    if (!ancestors) return false;
    first.leads = [...new Set(seconds)].filter((second) => ancestors.has(second)).sort((a, b) => a.index - b.index);
    if (first.leads.length > 0) for (const ancestor of ancestors) ancestor.exempt = true;
    for (const second of seconds) if (!ancestors.has(second)) settled.push([first, second]);
  }
  for (const [first, second] of settled) append(after, second, first);
  const before: Edges = new Map();
  for (const [action, firsts] of after) {
    action.after = [...new Set(firsts)];
    for (const first of action.after) append(before, first, action);
  }
  for (const [action, seconds] of before) action.before = seconds;
  return true;
}

/** It includes the action itself. */
function possibleAncestors(action: Action, orders: readonly Edges[], budget: Budget): Set<Action> | undefined {
  const ancestors = new Set([action]);
  const facts = new Set<unknown>();
  for (const ancestor of ancestors) {
    if (!budget.spend(4 * effortOf(ancestor))) return undefined;
    for (const edges of orders) for (const first of edges.get(ancestor) ?? []) ancestors.add(first);
    for (const fact of ancestor.needs) {
      if (!facts.has(fact)) for (const provider of fact.providers) ancestors.add(provider);
      facts.add(fact);
    }
  }
  return ancestors;
}

function groupBySource(actions: readonly Action[]): Map<number, Action[]> {
  const groups = new Map<number, Action[]>();
  for (const action of actions) append(groups, action.source, action);
  return groups;
}
