import { withLongNumberRead } from "../../catalog/inputs.js";
import { suggestion } from "../../model/nearest.js";
import { isKnown, type KnownNode, type Source } from "./graph.js";
import type { Given } from "./proposal.js";
import type { Review } from "./review.js";

export const BROKEN: Source = { kind: "broken" };

/** Binds the facts that a step's `input` names. */
export function bindGiven(review: Review, node: KnownNode): void {
  const declared = [...node.capability.needs, ...node.capability.optional];
  for (const [name, given] of node.input) {
    if (declared.includes(name)) {
      node.sources.set(name, sourceOf(review, node, name, given));
    } else {
      const hint = suggestion(name, declared);
      review.report("UNKNOWN_INPUT", node, `gives "${name}", which "${node.capabilityId}" does not take.`, { hint });
    }
  }
}

function sourceOf(review: Review, node: KnownNode, name: string, given: Given): Source {
  if ("unreadable" in given) return BROKEN;
  if ("literal" in given) {
    if (citesStep(review, node, name, given.literal)) return BROKEN;
    return literalSource(review, node, name, given.literal, review.request.untrusted !== undefined);
  }

  const supplier = review.graph.byId.get(given.step);
  if (supplier === undefined || !isKnown(supplier) || !node.follows.has(supplier)) return BROKEN;
  const { provides } = supplier.capability;
  const [fact, ...path] = typeof given.path === "object" ? given.path : splitPath(given.path, name, provides);
  const holds = supplier.past !== "spent" || node.past !== undefined;
  if (fact !== undefined && provides.includes(fact) && holds) return { kind: "step", node: supplier, fact, path };

  const hint = `A path starts with the name of a fact. "${supplier.id}" provides: ${provides.join(", ") || "nothing"}.`;
  review.report("INVALID_REFERENCE", node, `takes "${name}" from a fact that "${supplier.id}" does not provide.`, {
    hint,
  });
  return BROKEN;
}

/** Reports a placeholder in the plan's own text. What the requester gave, or a run holds already, is data. */
function citesStep(review: Review, node: KnownNode, name: string, value: unknown): boolean {
  const placeholder = node.isWritten && review.placeholderIn(value);
  if (placeholder === undefined) return false;
  const { literals, trusted, request } = review;
  const key = literals.find(name, value);
  const isData = key !== undefined && (trusted.has(key) || Object.hasOwn(request.run?.inputs ?? {}, key));
  if (isData || request.isStated?.(value) === true) return false;
  const shown = review.catalog.facts.get(name)?.sensitive ? "text" : JSON.stringify(placeholder);
  const hint =
    'A reference stands for a whole input: { "$step": "<id>", "path": "<fact>" }. ' +
    "If the text is meant as it is, give it as an input of the run, apart from the plan.";
  const text = `has ${shown} in "${name}", which looks like a reference to a step but would be sent as typed.`;
  review.report("INVALID_REFERENCE", node, text, { hint });
  return true;
}

export function literalSource(
  review: Review,
  node: KnownNode,
  name: string,
  given: unknown,
  untrusted: boolean,
): Source {
  const { catalog, literals, request } = review;
  const value = withLongNumberRead(catalog, name, given);
  const problem = node.past === undefined ? catalog.checkFact(name, value) : undefined;
  if (problem !== undefined) {
    review.report("INVALID_INPUT", node, `has an invalid "${name}": ${problem}.`);
    return BROKEN;
  }
  const key = literals.keyOf(name, value);
  if (request.run !== undefined && !Object.hasOwn(request.run.inputs, key)) {
    review.report("INVALID_INPUT", node, `gives "${name}" a new value, which a run under way cannot take.`);
    return BROKEN;
  }
  // A value that the requester gave stays theirs when the plan repeats it.
  const requested = request.untrusted !== "all" && (review.trusted.has(key) || request.isStated?.(given) === true);
  if ((untrusted && !requested) || catalog.facts.get(name)?.untrusted) review.untrusted.add(key);
  return { kind: "literal", key };
}

/** A fact's name may hold dots itself, so the longest one that fits is taken. With no path, the fact must be plain. */
function splitPath(path: string | undefined, name: string, provides: readonly string[]): string[] {
  if (path === undefined) return provides.length === 1 ? [...provides] : [name];
  const fits = (fact: string): boolean => path === fact || path.startsWith(`${fact}.`) || path.startsWith(`${fact}[`);
  const [fact] = provides.filter(fits).sort((a, b) => b.length - a.length);
  if (fact === undefined) return [];
  const parts = path.slice(fact.length).replace(/\[(\d+)\]/g, ".$1");
  return [fact, ...parts.split(".").filter((part) => part !== "")];
}
