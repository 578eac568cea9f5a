import { loneFact } from "../../catalog/build/rebind.js";
import { compileExpression } from "../../policy/expression.js";
import { deferAgreement } from "./agreement.js";
import { type Agreement, identityOf, type KnownNode, type Node, namesAt, precedes, type Source } from "./graph.js";
import type { Literals } from "./literals.js";
import type { Review } from "./review.js";

export interface Disagreement {
  name: string;
  first: Node;
  second: Node;
}

/** The names that have more than one value among a step and the suppliers of what its rules read. */
export function twoValuesIn(
  { graph, literals }: Review,
  node: KnownNode,
  suppliers: ReadonlySet<Node>,
): Disagreement[] {
  const members = [...[...suppliers].reverse(), node];
  const taken = new Map<string, { by: Node; source: Source }>();
  const found = new Map<string, Disagreement>();
  const compare = (member: Node, name: string, other: Source | string): void => {
    const first = taken.get(name);
    const identity = typeof other === "string" ? other : identityOf(other);
    if (first === undefined || found.has(name) || identityOf(first.source) === identity) return;
    if (typeof other !== "string" && deferAgreement(graph, node, { name, sources: [first.source, other] })) return;
    found.set(name, { name, first: first.by, second: member });
  };
  for (const member of members) {
    for (const [name, source] of member.sources) {
      if (source.kind === "broken") continue;
      compare(member, name, source);
      if (!taken.has(name)) taken.set(name, { by: member, source });
    }
  }
  for (const member of members) {
    for (const [name, identity] of member === node ? [] : renamedBy(member, literals)) compare(member, name, identity);
    // A check made without an option says nothing of a call made with it.
    for (const name of member.capability?.optional ?? []) {
      const source = taken.get(name)?.source;
      const cameLater = source?.kind === "step" && (source.node === member || precedes(member, source.node));
      if (!member.sources.has(name) && !cameLater) compare(member, name, "absent");
    }
    for (const name of member === node ? [] : (member.capability?.provides ?? [])) {
      if (!member.sources.has(name)) compare(member, name, { kind: "step", node: member, fact: name, path: [] });
    }
  }
  return [...found.values()];
}

/** The inner names that an alias fills from literals while it provides a fact under the original's name. */
function renamedBy({ capability, sources }: Node, literals: Literals): [name: string, identity: string][] {
  if (!capability?.provides.some((name, index) => name === capability.outputs[index])) return [];
  return Object.entries(capability.with ?? {}).flatMap(([inner, text]): [string, string][] => {
    const { facts } = compileExpression(text);
    if (facts.length === 0 || facts.includes(inner)) return [];
    if (!facts.every((name) => sources.get(name)?.kind === "literal")) return [];
    const source = sources.get(loneFact(text) ?? "");
    const key = source?.kind === "literal" ? literals.find(inner, literals.values[source.key]) : undefined;
    return [[inner, key ?? "another value"]];
  });
}

/** A name that stands for one thing at one step and for another at the other. */
export function differingName(first: Node, second: Node): string | undefined {
  return differences(first, second)[0]?.name;
}

export function differences(first: Node, second: Node): Agreement[] {
  const names = namesAt(first);
  return [...namesAt(second)].flatMap(([name, source]): Agreement[] => {
    const other = names.get(name);
    if (other === undefined || other.kind === "broken" || source.kind === "broken") return [];
    const isOutput = source.kind === "step" && source.node === first;
    return isOutput || identityOf(other) === identityOf(source) ? [] : [{ name, sources: [other, source] }];
  });
}
