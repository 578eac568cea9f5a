import { nearest } from "../../model/nearest.js";
import type { Node } from "./graph.js";
import type { Proposal } from "./proposal.js";
import type { Review } from "./review.js";

/** Each hint reads the whole catalog. */
const MOST_HINTS = 10;

/** Finds each step's capability, and the steps that it names. */
export function linkSteps(review: Review, { steps }: Proposal): void {
  const { graph, catalog } = review;
  for (const step of steps) {
    const repeated = graph.byId.has(step.id);
    const node = graph.add(step, catalog.capabilities.get(step.capabilityId));
    if (repeated) review.report("DUPLICATE_STEP", node, "has the id of an earlier step.");
    if (node.capability !== undefined) continue;
    const hint = hintFor(review, step.capabilityId, catalog.capabilities.keys());
    review.report("UNKNOWN_CAPABILITY", node, `uses "${step.capabilityId}", which is not in the catalog.`, { hint });
  }
  for (const node of graph.nodes) {
    const referenced = [...node.input.values()].flatMap((given) => ("step" in given ? given.step : []));
    for (const id of new Set([...node.dependsOn, ...referenced])) follow(review, node, id);
  }
}

function follow(review: Review, node: Node, id: string): void {
  const { graph } = review;
  const earlier = graph.byId.get(id);
  if (earlier === undefined) {
    const hint = hintFor(review, id, graph.byId.keys());
    review.report("UNKNOWN_STEP", node, `depends on "${id}", which is not a step of the plan.`, { hint });
  } else if (earlier === node) {
    review.report("CYCLE", node, "depends on itself.");
  } else if (!graph.order(earlier, node)) {
    review.report("CYCLE", node, `depends on "${id}", which depends on it in turn.`);
  }
}

function hintFor({ problems }: Review, name: string, known: Iterable<string>): string | undefined {
  const match = problems.length < MOST_HINTS ? nearest(name, known) : undefined;
  return match === undefined ? undefined : `Did you mean "${match}"?`;
}
