import { isWrite } from "../../model/capability.js";
import { compileExpression } from "../../policy/expression.js";
import { BROKEN, bindGiven, literalSource } from "./given.js";
import { isKnown, type KnownNode, type Node, precedes, type Source } from "./graph.js";
import { differingName } from "./one-value.js";
import type { Review } from "./review.js";
import { attachVerifier } from "./verifiers.js";

/** Gives every fact that a step takes its source, and every write its check. */
export function bindSteps(review: Review): void {
  const { input = {} } = review.request;
  for (const [name, value] of Object.entries(input)) review.trusted.add(review.literals.keyOf(name, value));
  const nodes = review.graph.sorted();
  for (const node of nodes) bindGiven(review, node);
  for (const node of nodes) {
    if (node.past === undefined && node.verifies === undefined) bindOmitted(review, node);
    const verifier = isWrite(node.capability) ? attachVerifier(review, node) : undefined;
    if (verifier !== undefined && verifier.past === undefined) bindOmitted(review, verifier);
  }
  reportUnusedInputs(review);
}

/** Whoever gave an input believes that it counts, so one that the plan overrides is as wrong as an unknown one. */
function reportUnusedInputs(review: Review): void {
  const { graph, literals, request } = review;
  if (!graph.nodes.every(isKnown)) return;
  for (const [name, value] of Object.entries(request.input ?? {})) {
    const key = literals.find(name, value);
    const takesIt = (source: Source | undefined): boolean =>
      source?.kind === "broken" || (source?.kind === "literal" && source.key === key);
    if (graph.nodes.some(({ sources }) => takesIt(sources.get(name)))) continue;
    review.report("UNKNOWN_INPUT", undefined, `No step takes the input "${name}" with the value given.`);
  }
}

function bindOmitted(review: Review, node: KnownNode): void {
  const { needs, optional } = node.capability;
  for (const name of [...needs, ...optional]) {
    if (node.sources.has(name)) continue;
    const source = providedSource(review, node, name) ?? startingSource(review, node, name);
    if (source !== undefined) node.sources.set(name, source);
    else if (needs.includes(name)) reportMissing(review, node, name);
  }
}

/** What only its guards read comes, where there is a choice, from a provider that is about the same values. */
function providedSource({ graph }: Review, node: KnownNode, name: string): Source | undefined {
  const providers = graph.nodes
    .filter((other) => other !== node && other.past !== "spent" && other.capability?.provides.includes(name))
    .filter((other) => !precedes(node, other));
  const hasChoice = providers.length > 1 && !node.capability.callFacts.includes(name);
  const agreeing = hasChoice ? providers.filter((other) => differingName(other, node) === undefined) : [];
  const provider = nearestProvider(node, name, agreeing) ?? nearestProvider(node, name, providers);
  if (provider === undefined) return undefined;
  graph.order(provider, node);
  return { kind: "step", node: provider, fact: name, path: [] };
}

/** The last provider that the step depends on, or else the last that is listed before it. */
function nearestProvider(node: KnownNode, name: string, providers: readonly Node[]): Node | undefined {
  const { optional, guardFacts } = node.capability;
  // Listing a check last must not hide its answer from a guard.
  const mayBeLater = optional.includes(name) && guardFacts.includes(name);
  return (
    lastOf(providers.filter((other) => precedes(other, node))) ??
    lastOf(providers.filter((other) => other.place < node.place)) ??
    (mayBeLater ? providers[0] : undefined)
  );
}

function lastOf(nodes: readonly Node[]): Node | undefined {
  let last: Node | undefined;
  for (const node of nodes) if (last === undefined || !precedes(node, last)) last = node;
  return last;
}

function startingSource(review: Review, node: KnownNode, name: string): Source | undefined {
  const { input = {}, untrusted } = review.request;
  if (Object.hasOwn(input, name)) return literalSource(review, node, name, input[name], untrusted === "all");
  if (review.goals.some((goal) => goal.given.includes(name))) return { kind: "given" };
  // What shapes a call is never guessed. What only its guards read is what the earlier steps were given.
  if (node.capability.callFacts.includes(name)) return undefined;
  const givers = review.graph.nodes.filter((other) => other.sources.get(name)?.kind === "literal");
  const giver =
    lastOf(givers.filter((other) => precedes(other, node))) ?? givers.findLast(({ place }) => place < node.place);
  return giver?.sources.get(name);
}

function reportMissing(review: Review, node: KnownNode, name: string): void {
  node.sources.set(name, BROKEN);
  const providers = review.catalog.providers.get(name)?.slice(0, 5) ?? [];
  const hint =
    providers.length === 0
      ? `Give it in the "input" of "${node.id}".`
      : `Put a step that provides it first: ${providers.map(({ id }) => id).join(", ")}.`;
  const checks = node.verifies === undefined ? "" : `, which checks "${node.verifies.id}",`;
  review.report("MISSING_INPUT", node, `(${node.capabilityId})${checks} needs "${name}", and nothing supplies it.`, {
    hint,
  });
  for (const { id, hard, expression } of node.capability.guards) {
    if (!hard || !compileExpression(expression).facts.includes(name)) continue;
    review.report("CONSTRAINT_VIOLATED", node, `lacks the facts to meet the guard "${id}".`, { constraintId: id });
  }
}
