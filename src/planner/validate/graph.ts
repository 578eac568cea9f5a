import type { Capability } from "../../model/capability.js";
import type { Candidate } from "../allow/candidate.js";
import type { ProposedStep } from "./proposal.js";

/** Where a step gets one fact. A `given` one simply holds; a `broken` one has been reported. */
export type Source =
  | { kind: "literal"; key: string }
  | { kind: "step"; node: Node; fact: string; path: readonly string[] }
  | { kind: "given" | "broken" };

/** Two sources of one name. */
export interface Agreement {
  name: string;
  sources: readonly [Source, Source];
}

/** One step while it is being judged. */
export interface Node extends ProposedStep {
  /** Absent if the catalog has none of that id. */
  readonly capability: Capability | undefined;
  /** Its place in the document. An added check stands just after its write. */
  readonly place: number;
  readonly sources: Map<string, Source>;
  readonly follows: Set<Node>;
  /** What only the run can show to be one value. */
  readonly agreements: Agreement[];
  verifies?: Node;
  verifier?: Node;
  candidate?: Candidate;
  /** Bit sets: itself, and all that precede it. */
  readonly bit: bigint;
  ancestry: bigint;
}

/** A step whose capability exists. */
export type KnownNode = Node & { capability: Capability };

/** The steps and their order. It never takes a dependency that would close a cycle. */
export class Graph {
  readonly nodes: Node[] = [];
  readonly byId = new Map<string, Node>();

  add(step: ProposedStep, capability: Capability | undefined, place = this.nodes.length): Node {
    const bit = 1n << BigInt(this.nodes.length);
    const node: Node = {
      ...step,
      capability,
      place,
      sources: new Map(),
      follows: new Set(),
      agreements: [],
      bit,
      ancestry: 0n,
    };
    this.nodes.push(node);
    if (!this.byId.has(step.id)) this.byId.set(step.id, node);
    return node;
  }

  /** Returns whether `later` now follows `earlier`. */
  order(earlier: Node, later: Node): boolean {
    if (earlier === later || precedes(later, earlier)) return false;
    later.follows.add(earlier);
    if (precedes(earlier, later)) return true;
    const gained = earlier.ancestry | earlier.bit;
    for (const node of this.nodes) {
      if (node === later || precedes(later, node)) node.ancestry |= gained;
    }
    return true;
  }

  /** As they were listed, except that each comes after all that it follows. */
  sorted(): KnownNode[] {
    const placed = new Set<Node>();
    const place = (node: Node): void => {
      if (placed.has(node)) return;
      for (const earlier of [...node.follows].sort(byPlace)) place(earlier);
      placed.add(node);
    };
    this.nodes.toSorted(byPlace).forEach(place);
    return [...placed].filter(isKnown);
  }

  /** Those that are still to run, in order. */
  open(): KnownNode[] {
    return this.sorted().filter((node) => node.past === undefined);
  }
}

function byPlace(a: Node, b: Node): number {
  return a.place - b.place;
}

export function isKnown(node: Node): node is KnownNode {
  return node.capability !== undefined;
}

export function precedes(earlier: Node, later: Node): boolean {
  return (later.ancestry & earlier.bit) !== 0n;
}

/** Equal exactly when two sources are sure to give one value. Two calls of one read are not: their answers may differ. */
export function identityOf(source: Source): string {
  if (source.kind === "literal") return source.key;
  return source.kind === "step" ? JSON.stringify([source.node.id, source.fact, source.path]) : source.kind;
}

/** Whether it is all of the fact of that very name. */
export function isWhole(name: string, source: Source): boolean {
  return source.kind === "step" && source.fact === name && source.path.length === 0;
}

/** The steps that these facts of a step come from, and those that theirs come from, nearest first. */
export function suppliersOf(node: Node, names: Iterable<string> = node.sources.keys()): Set<Node> {
  const found = new Set<Node>();
  const include = (source: Source | undefined): void => {
    if (source?.kind === "step") found.add(source.node);
  };
  for (const name of names) include(node.sources.get(name));
  for (const supplier of found) supplier.sources.forEach(include);
  return found;
}

/** The steps that the catalog itself puts before this one: those whose facts it requires, and so on. */
export function prerequisitesOf(node: Node): Set<Node> {
  const found = new Set([node]);
  for (const { sources, capability } of found) {
    for (const [name, source] of sources) {
      if (source.kind === "step" && isWhole(name, source) && capability?.needs.includes(name)) found.add(source.node);
    }
  }
  found.delete(node);
  return found;
}

/** What each name stands for at a step: what it takes itself, or else what its nearest supplier takes. */
export function namesAt(node: Node): Map<string, Source> {
  const names = new Map<string, Source>();
  for (const { sources } of [node, ...suppliersOf(node)]) {
    for (const [name, source] of sources) if (!names.has(name)) names.set(name, source);
  }
  return names;
}
