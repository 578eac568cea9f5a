import type { Capability } from "../model/capability.js";
import { compileExpression, type Expression } from "./expression.js";
import { compileTemplate } from "./template.js";
import { expressionsOfTotal } from "./totals.js";

/** What a write means is its summary, its resources, its own context and what it adds to totals. */

/** A template counts part by part, so that a part which is still to come hides no change in another. */
export function expressionsIn(templates: readonly string[]): Expression[] {
  const parts = templates.flatMap((template) => compileTemplate(template).parts);
  return parts.flatMap((part) => ("expression" in part ? [part.expression] : []));
}

const meanings = new WeakMap<Capability, readonly Expression[]>();

export function meaningOf(capability: Capability): readonly Expression[] {
  let expressions = meanings.get(capability);
  if (expressions === undefined) {
    const { summary = "", resource, context, totals = [] } = capability;
    const ofContext = Object.values(context).map((source) => compileExpression(source));
    expressions = [...expressionsIn([summary, ...resource]), ...ofContext, ...totals.flatMap(expressionsOfTotal)];
    meanings.set(capability, expressions);
  }
  return expressions;
}

const factsRead = new WeakMap<Capability, readonly string[]>();

/** The facts, by the plan's names, that a write's meaning, conditions and guards read. */
export function factsRestedOn(capability: Capability): readonly string[] {
  let names = factsRead.get(capability);
  if (names === undefined) {
    const inner = meaningOf(capability).flatMap((expression) => expression.facts);
    const outer = inner.flatMap((name) => outerNames(capability, name));
    names = [...new Set([...capability.guardFacts, ...outer])];
    factsRead.set(capability, names);
  }
  return names;
}

/** The plan's facts behind one that a capability reads under its own name. */
export function outerNames(capability: Capability, name: string): readonly string[] {
  const binding = capability.with !== undefined && Object.hasOwn(capability.with, name) && capability.with[name];
  return binding ? compileExpression(binding).facts : [name];
}

/** The facts whose fields these templates read. The rest of such a record may say what is really written. */
export function recordsReadBy(templates: readonly string[]): string[] {
  return expressionsIn(templates).flatMap(({ source, facts }) =>
    facts.filter((name) => [".", "[", '"].', "'].", '"][', "']["].some((then) => source.includes(name + then))),
  );
}
