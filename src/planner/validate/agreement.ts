import { isWrite } from "../../model/capability.js";
import { type Agreement, type Graph, identityOf, type Node, precedes, type Source } from "./graph.js";

/**
 * Leaves it to the run to compare two sources that should give one value, just before this step. Returns false if
 * nothing says that they should, or if one of them comes too late.
 */
export function deferAgreement(graph: Graph, node: Node, agreement: Agreement): boolean {
  if (!canDefer(node, agreement)) return false;
  for (const source of agreement.sources) if (source.kind === "step") graph.order(source.node, node);
  if (!node.agreements.some((known) => keyOf(known) === keyOf(agreement))) node.agreements.push(agreement);
  return true;
}

export function canDefer(node: Node, { name, sources }: Agreement): boolean {
  const isInTime = (source: Source): boolean =>
    source.kind === "literal" || (source.kind === "step" && precedes(source.node, node));
  return sources.every(isInTime) && new Likeness().holds(name, ...sources);
}

function keyOf({ name, sources }: Agreement): string {
  return JSON.stringify([name, ...sources.map(identityOf)]);
}

/** Each pair of steps is compared once, since two chains may fork and join many times. */
class Likeness {
  readonly #twins = new Map<bigint, boolean>();

  holds(name: string, first: Source, second: Source): boolean {
    const [a, b] = [echoed(name, first), echoed(name, second)];
    if (identityOf(a) === identityOf(b)) return true;
    if (a.kind !== "step" || b.kind !== "step") return false;
    return a.fact === b.fact && a.path.join() === b.path.join() && this.#areTwins(a.node, b.node);
  }

  /** One read, made twice of the same thing. */
  #areTwins(a: Node, b: Node): boolean {
    if (a.capability === undefined || a.capability !== b.capability || isWrite(a.capability)) return false;
    const takesAlike = ([name, source]: [string, Source]): boolean => {
      const other = b.sources.get(name);
      return other !== undefined && this.holds(name, source, other);
    };
    const pair = a.bit | b.bit;
    const areTwins = this.#twins.get(pair) ?? (a.sources.size === b.sources.size && [...a.sources].every(takesAlike));
    this.#twins.set(pair, areTwins);
    return areTwins;
  }
}

/** The `permit.id` of a step that was given a `permitId` stands for that `permitId`. */
function echoed(name: string, source: Source): Source {
  if (source.kind !== "step" || source.path.length !== 1) return source;
  const given = source.node.sources.get(name);
  const [whole = "", fact = "", part = ""] = [name, source.fact, ...source.path].map(folded);
  const isKey = part !== "" && whole.endsWith(part) && fact.includes(whole.slice(0, -part.length));
  return given !== undefined && isKey ? echoed(name, given) : source;
}

function folded(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
