import { type Facts, newFacts } from "../../model/facts.js";
import { type StepView, viewStep } from "../../policy/step.js";
import type { KnownNode } from "./graph.js";
import type { Review } from "./review.js";

/** What is known of a step's facts before anything runs, by their outer names. */
export function factsOf({ literals }: Review, { sources }: KnownNode): { facts: Facts; pending: Set<string> } {
  const facts = newFacts();
  const pending = new Set<string>();
  for (const [name, source] of sources) {
    if (source.kind === "literal") facts[name] = literals.values[source.key];
    else if (source.kind !== "given") pending.add(name);
  }
  return { facts, pending };
}

export function viewOf(review: Review, node: KnownNode, known = factsOf(review, node)): StepView {
  const { principal, now } = review.request;
  return viewStep({ capability: node.capability, ...known, principal, now });
}
