import { type KnownNode, precedes, type Source } from "./graph.js";
import type { Review } from "./review.js";

/** Adds the order that `after` and `removes` ask for, and reports where the plan's own order forbids it. */
export function orderSteps(review: Review): void {
  const nodes = review.graph.sorted();
  const open = nodes.filter(({ past }) => past === undefined);
  for (const node of open) {
    for (const id of node.capability.after)
      orderAfter(
        review,
        node,
        nodes.filter((other) => other !== node && other.capabilityId === id),
      );
  }
  const removers = nodes.filter(({ capability, past }) => capability.removes.length > 0 && past !== "spent");
  if (removers.length === 0) return;
  for (const node of open) {
    for (const [name, source] of node.sources) protect(review, node, name, source, removers);
  }
}

function orderAfter(review: Review, node: KnownNode, firsts: readonly KnownNode[]): void {
  // In a plan that does the same work twice, each use follows those that are listed before it.
  const listedFirst = firsts.filter((first) => first.place < node.place && !precedes(node, first));
  const ordered = (listedFirst.length > 0 ? listedFirst : firsts).filter((first) => review.graph.order(first, node));
  if (firsts[0] === undefined || ordered.length > 0) return;
  review.report(
    "CONSTRAINT_VIOLATED",
    node,
    `must come after "${firsts[0].capabilityId}", and the plan puts it before.`,
  );
}

/** Nothing may remove a fact between its source and the step that takes it. */
function protect(review: Review, node: KnownNode, name: string, source: Source, removers: readonly KnownNode[]): void {
  if (source.kind === "broken") return;
  const provider = source.kind === "step" ? source.node : undefined;
  const fact = source.kind === "step" ? source.fact : name;
  for (const remover of removers) {
    if (remover === node || remover === provider || remover === node.verifies) continue;
    if (!remover.capability.removes.includes(fact)) continue;
    if (provider !== undefined && precedes(remover, provider)) continue;
    const listedBefore = provider !== undefined && provider.past === undefined && remover.place < provider.place;
    if (listedBefore && review.graph.order(remover, provider)) continue;
    // The list's order counts: a step that is listed after the removal was meant to come after it.
    const mayGoFirst = remover.past === undefined && (precedes(node, remover) || node.place < remover.place);
    if (mayGoFirst && review.graph.order(node, remover)) continue;
    review.report("FACT_REMOVED", node, `needs "${fact}", which "${remover.id}" has removed by then.`, {
      hint: `Put it before "${remover.id}", or take "${fact}" from a step that comes after.`,
    });
  }
}
