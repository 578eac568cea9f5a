import type { Catalog } from "../../model/catalog.js";
import type { Binding } from "../../model/plan.js";
import type { KnownNode, Node } from "./graph.js";
import type { Proposal } from "./proposal.js";
import type { Review } from "./review.js";

export interface Outputs {
  returned: Binding[];
  withheld: string[];
}

/** The facts that a run returns: those named, or else those that no step takes. */
export function outputsOf(review: Review, proposal: Proposal): Outputs {
  const nodes = review.graph.sorted();
  const carriers = carriersAmong(review.catalog, nodes);
  const outputs: Outputs = { returned: [], withheld: [] };
  for (const { name, step } of proposal.outputs ?? leftOver(nodes)) {
    const providers = nodes.filter(({ capability, past }) => capability.provides.includes(name) && past !== "spent");
    const provider = providers.find(({ id }) => id === step) ?? providers.at(-1);
    if (provider === undefined) {
      const couldTell = nodes.length === review.graph.nodes.length;
      if (couldTell) review.report("UNKNOWN_OUTPUT", undefined, `No step provides the output "${name}".`);
    } else if (carriers.has(provider) || isSensitive(review.catalog, provider, name)) {
      outputs.withheld.push(name);
    } else {
      outputs.returned.push({ name, step: provider.id });
    }
  }
  return outputs;
}

function leftOver(nodes: readonly KnownNode[]): NonNullable<Proposal["outputs"]> {
  const last = new Map<string, Node>();
  for (const node of nodes) {
    if (node.verifies !== undefined) continue;
    for (const source of node.sources.values()) {
      if (source.kind === "step" && last.get(source.fact) === source.node) last.delete(source.fact);
    }
    for (const name of node.capability.provides) last.set(name, node);
  }
  return [...last].map(([name, node]) => ({ name, step: node.id }));
}

function isSensitive({ facts }: Catalog, { capability }: Node, name: string): boolean {
  const inner = capability?.outputs[capability.provides.indexOf(name)] ?? name;
  return facts.get(name)?.sensitive === true || facts.get(inner)?.sensitive === true;
}

/** Steps that the plan hands a sensitive fact under a name that is not, and those that they feed: any may echo it. */
function carriersAmong(catalog: Catalog, nodes: readonly KnownNode[]): Set<Node> {
  const carriers = new Set<Node>();
  for (const node of nodes) {
    for (const [name, source] of node.sources) {
      if (source.kind !== "step") continue;
      const disguised =
        name !== source.fact && isSensitive(catalog, source.node, source.fact) && !catalog.facts.get(name)?.sensitive;
      if (disguised || carriers.has(source.node)) carriers.add(node);
    }
  }
  return carriers;
}
