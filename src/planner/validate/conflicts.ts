import { isWrite } from "../../model/capability.js";
import { resolveResources } from "../../policy/resources.js";
import { numberResources } from "../compile/resources.js";
import { identityOf, isKnown, type KnownNode, type Node, precedes, prerequisitesOf, suppliersOf } from "./graph.js";
import type { Review } from "./review.js";
import { viewOf } from "./view.js";

type Overlap = (a: KnownNode, b: KnownNode) => boolean;

/** Steps that may touch one resource go in the order of the list, and no guard judges what a write has since changed. */
export function settleConflicts(review: Review): void {
  const nodes = review.graph.sorted();
  const writes = nodes.filter(({ capability }) => isWrite(capability));
  if (writes.length === 0 || nodes.length === 1) return;
  const overlap = overlapAmong(review, nodes);
  const touching = nodes.filter(({ capability }) => capability.resource.length > 0);
  touching.forEach((later, index) => {
    // A check follows its write at once, and whatever conflicts with the write follows the check.
    if (later.past !== undefined || later.verifies !== undefined) return;
    for (const earlier of touching.slice(0, index).reverse()) {
      const last = earlier.verifier ?? earlier;
      if (precedes(last, later) || !(isWrite(earlier.capability) || isWrite(later.capability))) continue;
      if (overlap(earlier, later) && !review.graph.order(last, later)) review.graph.order(earlier, later);
    }
  });
  for (const write of writes) {
    if (write.past === undefined && write.capability.guardFacts.length > 0)
      checkFreshness(review, write, writes, overlap);
  }
}

/** By name where both names are known, and otherwise by the shape of their templates. */
function overlapAmong(review: Review, nodes: readonly KnownNode[]): Overlap {
  const numbersOf = numberResources(new Set(nodes.map(({ capability }) => capability)));
  const touched = new Map(
    nodes.map((node) => {
      const resolved = resolveResources(viewOf(review, node));
      return [
        node,
        { names: "problem" in resolved ? undefined : resolved.resources, shapes: numbersOf(node.capability) },
      ];
    }),
  );
  return (a, b) => {
    const [first, second] = [touched.get(a), touched.get(b)];
    if (first?.names !== undefined && second?.names !== undefined)
      return first.names.some((name) => second.names?.includes(name));
    return first?.shapes.some((shape) => second?.shapes.includes(shape)) === true;
  };
}

/** One reading of a balance must not let two withdrawals through. */
function checkFreshness(review: Review, write: KnownNode, writes: readonly KnownNode[], overlap: Overlap): void {
  const reads = readsBehindGuards(write);
  if (reads.length === 0) return;
  const required = prerequisitesOf(write);
  for (const other of writes) {
    if (other === write || precedes(write, other)) continue;
    const isRepeat = other.capability.origin === write.capability.origin;
    if (required.has(other) && !isRepeat) continue;
    // A read that is to be made again comes after every write that is done, whatever their first order was.
    const early = reads.filter(
      (read) => !precedes(other, read) && (other.past === undefined || read.past !== undefined),
    );
    const repeatsOnSameFacts = isRepeat && early.length === reads.length && subjectOf(write) === subjectOf(other);
    const stale = early.find((read) => overlap(read, other)) ?? (repeatsOnSameFacts ? early.at(-1) : undefined);
    if (stale === undefined) continue;
    review.report(
      "CONSTRAINT_VIOLATED",
      write,
      `is guarded by what "${stale.id}" reads before "${other.id}" may change it.`,
      {
        constraintId: write.capability.guards[0]?.id,
        hint: `Read it again in a step that depends on "${other.id}".`,
      },
    );
    return;
  }
}

/** Expressions only work on what others have read, so they cannot go stale by themselves. */
function readsBehindGuards(write: KnownNode): KnownNode[] {
  return [...suppliersOf(write, write.capability.guardFacts)]
    .filter(isKnown)
    .filter(({ capability }) => !isWrite(capability) && capability.run?.kind !== "expr");
}

/** The literals that a write's guards start from: what they are about, whichever steps did the reading. */
function subjectOf(write: KnownNode): string {
  const literalsOf = ({ sources }: Node): string[] =>
    [...sources.values()].filter(({ kind }) => kind === "literal").map(identityOf);
  return JSON.stringify([...new Set(readsBehindGuards(write).flatMap(literalsOf))].sort());
}
