import type { Capability } from "../../model/capability.js";
import { verifierOf } from "../discover/goal-index.js";
import { identityOf, isKnown, type KnownNode, type Node, namesAt, precedes, type Source } from "./graph.js";
import type { Review } from "./review.js";

/** Finds the step that checks this write, or adds one. Either way it takes the write's own values. */
export function attachVerifier(review: Review, write: KnownNode): KnownNode | undefined {
  const { graph } = review;
  const capability = verifierOf(review.catalog, write.capability);
  if (capability === undefined) return undefined;
  const sources = sourcesFromWrite(write, capability);
  const listed = graph.nodes.find((node) => node.capability === capability && couldVerify(node, write, sources));
  const verifier = listed ?? (write.past === undefined ? addVerifier(review, write, capability) : undefined);
  if (verifier === undefined || !isKnown(verifier)) return undefined;

  verifier.verifies = write;
  write.verifier = verifier;
  graph.order(write, verifier);
  for (const [name, source] of sources) {
    verifier.sources.set(name, source);
    if (source.kind === "step") graph.order(source.node, verifier);
  }
  // A check cannot be narrowed by an option that its write did not have.
  for (const name of capability.optional) if (!sources.has(name)) verifier.sources.delete(name);
  return verifier;
}

function sourcesFromWrite(write: KnownNode, verifier: Capability): Map<string, Source> {
  const { provides, removes } = write.capability;
  const known = namesAt(write);
  const sources = new Map<string, Source>();
  for (const name of [...verifier.needs, ...verifier.optional]) {
    const isOutput = provides.includes(name) && (!write.sources.has(name) || removes.includes(name));
    const source: Source | undefined = isOutput ? { kind: "step", node: write, fact: name, path: [] } : known.get(name);
    if (source !== undefined) sources.set(name, source);
  }
  return sources;
}

/** A step that asks about something else, or that would wait for later work, is an ordinary read. */
function couldVerify(node: Node, write: Node, sources: ReadonlyMap<string, Source>): boolean {
  if (node.verifies !== undefined || precedes(node, write) || node.past === "spent") return false;
  if (node.past !== undefined && write.past === undefined) return false;
  if (!precedes(write, node) && node.place < write.place) return false;
  const waitsOnlyForIt = [...node.follows].every((other) => other === write || precedes(other, write));
  const agrees = [...node.sources].every(
    ([name, source]) => identityOf(sources.get(name) ?? source) === identityOf(source),
  );
  return waitsOnlyForIt && agrees;
}

function addVerifier({ graph }: Review, write: Node, capability: Capability): Node {
  let id = `${write.id}.verify`;
  while (graph.byId.has(id)) id += "_";
  return graph.add({ id, capabilityId: capability.id, input: new Map(), dependsOn: [] }, capability, write.place + 0.5);
}
