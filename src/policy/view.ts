import type { Capability } from "../model/capability.js";
import { type Facts, newFacts } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { compileExpression, type Expression, type Scope } from "./expression.js";

/** A step as its own expressions see it: under the capability's inner fact names. */
export interface StepView {
  capability: Capability;
  scope: Scope;
  /** Facts whose values are still to come. */
  pending: ReadonlySet<string>;
  /** Facts that rest on part of a list, each with the capability that read only that part. */
  firstPages?: ReadonlyMap<string, string> | undefined;
  /** Why `with` failed. */
  problem?: string;
}

interface Subject {
  capability: Capability;
  /** Under outer names, like `pending`. */
  facts: Facts;
  pending?: ReadonlySet<string>;
  firstPages?: StepView["firstPages"];
  principal: Principal;
  now: number;
  /** What `with` reads as `now`, if not the present. */
  boundAt?: number | undefined;
}

const NOTHING_PENDING: ReadonlySet<string> = new Set();
const RENAMING = /^\s*facts(?:\.\w+|\[(?:"[^"]*"|'[^']*')\])\s*$/;

export function viewStep(subject: Subject): StepView {
  const { capability, facts, pending = NOTHING_PENDING, firstPages, principal, now, boundAt } = subject;
  const outer = { capability, scope: { facts, principal, now }, pending, firstPages };
  return capability.with === undefined ? outer : translate(outer, capability.with, boundAt ?? now);
}

function translate(outer: StepView, mapping: Readonly<Record<string, string>>, now: number): StepView {
  const scope = { ...outer.scope, now };
  const facts = passedThrough(outer, mapping);
  const pending = new Set(outer.pending);
  const firstPages = outer.firstPages && new Map(outer.firstPages);
  const view: StepView = { capability: outer.capability, scope: { ...outer.scope, facts }, pending, firstPages };
  for (const [name, source] of Object.entries(mapping)) {
    const expression = compileExpression(source);
    const evaluation = expression.evaluate(scope, outer.pending);
    pending.delete(name);
    const partlyRead = firstPageBehind(expression, outer);
    if (partlyRead === undefined) firstPages?.delete(name);
    else firstPages?.set(name, partlyRead);
    if (evaluation.known) {
      facts[name] = evaluation.value;
    } else if (evaluation.pending) {
      pending.add(name);
    } else if (!(evaluation.absent && mayBeLeftOut(expression, outer))) {
      view.problem ??= `with.${name} could not be evaluated: ${evaluation.reason}`;
    }
  }
  return view;
}

/** The capability, if any, that read only part of a list which this expression rests on. */
export function firstPageBehind({ facts }: Expression, { firstPages }: StepView): string | undefined {
  return firstPages && facts.map((name) => firstPages.get(name)).find((id) => id !== undefined);
}

/** A fact with no value, because it is optional or simply holds, has none under its inner name either. */
function mayBeLeftOut(expression: Expression, { capability, scope }: StepView): boolean {
  if (RENAMING.test(expression.source)) return true;
  return expression.facts.some((name) => capability.optional.includes(name) && scope.facts[name] === undefined);
}

/** The outer facts that `with` does not hide. Those behind a getter stay unread. */
function passedThrough({ capability, scope }: StepView, mapping: Readonly<Record<string, string>>): Facts {
  const outer = scope.facts;
  const inner = newFacts();
  for (const name of new Set([...Object.keys(outer), ...capability.needs, ...capability.optional])) {
    if (Object.hasOwn(mapping, name)) continue;
    if (Object.getOwnPropertyDescriptor(outer, name)?.get !== undefined) {
      Object.defineProperty(inner, name, { get: () => outer[name], enumerable: true, configurable: true });
    } else if (Object.hasOwn(outer, name) || (!(name in Object.prototype) && outer[name] !== undefined)) {
      inner[name] = outer[name];
    }
  }
  return inner;
}
