import { type Capability, isWrite } from "../../model/capability.js";
import { append } from "../../model/multimap.js";
import { compileTemplate } from "../../policy/template.js";
import { type Pace, UNHURRIED } from "../pace.js";

/** A resource template, as the literal pieces around its expressions. */
interface Pattern {
  pieces: readonly string[];
  written: boolean;
  resources: number[];
}

/**
 * Numbers resources so that two capabilities share one exactly when their templates may name the same
 * thing and a write is involved. "May be the same" is not transitive, so each such pair gets its own number.
 */
export function numberResources(
  capabilities: Iterable<Capability>,
  pace: Pace = UNHURRIED,
  knownNames?: ReadonlyMap<Capability, readonly string[]>,
): (capability: Capability) => number[] {
  const shapesOf = (capability: Capability): string[][] =>
    knownNames?.get(capability)?.map((name) => [name]) ?? capability.resource.map(piecesOf);
  // `permit/${a}` and `permit/${b}` are one pattern.
  const patterns = new Map<string, Pattern>();
  const touched = new Map<Capability, Pattern[]>();
  for (const capability of capabilities) {
    if (capability.resource.length === 0) continue;
    pace();
    for (const pieces of shapesOf(capability)) {
      const shape = JSON.stringify(pieces);
      const pattern = patterns.get(shape) ?? { pieces, written: false, resources: [] };
      pattern.written ||= isWrite(capability);
      patterns.set(shape, pattern);
      append(touched, capability, pattern);
    }
  }
  const distinct = [...patterns.values()];
  let count = 0;
  for (const pattern of distinct) {
    if (pattern.written) pattern.resources.push(count++);
  }
  if (count > 0 && distinct.some(({ pieces }) => pieces.length > 1)) {
    for (const [a, b] of overlappingPairs(distinct, pace)) {
      pace();
      a.resources.push(count);
      b.resources.push(count++);
    }
  }
  return (capability) => [...new Set(touched.get(capability)?.flatMap(({ resources }) => resources))];
}

function piecesOf(template: string): string[] {
  if (!template.includes("$")) return [template];
  const pieces = [""];
  for (const part of compileTemplate(template).parts) {
    if ("text" in part) pieces[pieces.length - 1] += part.text;
    else pieces.push("");
  }
  return pieces;
}

/** Two patterns can overlap only if one's prefix starts the other's, which avoids trying every pair. */
function* overlappingPairs(patterns: readonly Pattern[], pace: Pace): Generator<[Pattern, Pattern]> {
  const openByPrefix = new Map<string, Pattern[]>();
  // An open pattern comes before every pattern whose prefix its own could start.
  const prefixLength = ({ pieces }: Pattern): number => pieces[0]?.length ?? 0;
  const ordered = patterns.toSorted((a, b) => prefixLength(a) - prefixLength(b) || b.pieces.length - a.pieces.length);
  for (const pattern of ordered) {
    pace();
    const prefix = pattern.pieces[0] ?? "";
    for (let length = 0; length <= prefix.length; length++) {
      for (const open of openByPrefix.get(prefix.slice(0, length)) ?? []) {
        if ((open.written || pattern.written) && mayEndAlike(open, pattern)) yield [open, pattern];
      }
    }
    if (pattern.pieces.length > 1) append(openByPrefix, prefix, pattern);
  }
}

function mayEndAlike(open: Pattern, other: Pattern): boolean {
  const otherSuffix = other.pieces.at(-1) ?? "";
  if (other.pieces.length === 1) return matchesPieces(open.pieces, otherSuffix);
  const suffix = open.pieces.at(-1) ?? "";
  return suffix.endsWith(otherSuffix) || otherSuffix.endsWith(suffix);
}

/** Whether a text is these literal pieces in order, with anything between them. It never backtracks. */
function matchesPieces(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? "";
  if (pieces.length <= 1) return text === first;
  const last = pieces.at(-1) ?? "";
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let position = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= text.length - last.length;
}
