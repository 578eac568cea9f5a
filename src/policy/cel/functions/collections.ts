import { addNumbers } from "../arithmetic.js";
import { compare, isIn } from "../comparison.js";
import { Unknown } from "../failure.js";
import type { Frame } from "../frame.js";
import { isMap, keysOf } from "../values.js";
import { asList, asRange, asText, asWhole, expected, type FunctionTable, takes } from "./definition.js";

function size(frame: Frame, value: unknown): number {
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  if (isMap(value)) return keysOf(value, frame).length;
  if (typeof value !== "string") throw expected("a string, a list or a map", value);
  return [...asText(value, frame)].length;
}

export function extreme(list: readonly unknown[], sign: 1 | -1, frame: Frame): unknown {
  if (list.length === 0) throw new Unknown("an empty list has no least or greatest element");
  return list.reduce((best, element) => (compare(element, best, frame) * sign > 0 ? element : best));
}

export function sortedBy(list: readonly unknown[], keys: readonly unknown[], frame: Frame): unknown[] {
  frame.charge(list.length * Math.ceil(Math.log2(list.length + 1)));
  const order = [...list.keys()].sort((a, b) => compare(keys[a], keys[b], frame));
  return order.map((position) => list[position]);
}

function distinct(frame: Frame, value: unknown): unknown[] {
  const list = asList(value, frame);
  const isUniform = (type: string): boolean => list.every((element) => typeof element === type);
  if (isUniform("string") || isUniform("number")) return [...new Set(list)];
  const kept: unknown[] = [];
  for (const element of list) {
    if (!isIn(element, kept, frame)) kept.push(element);
  }
  return kept;
}

function flatten(frame: Frame, value: unknown): unknown[] {
  const list = asList(value, frame);
  for (const element of list) frame.charge(Array.isArray(element) ? element.length : 0);
  return list.flat();
}

function slice(frame: Frame, value: unknown, start: unknown, end?: unknown): unknown[] {
  const list = asList(value, frame);
  return list.slice(...asRange(start, end, list.length));
}

function reverse(frame: Frame, value: unknown): unknown {
  return typeof value === "string" ? [...asText(value, frame)].reverse().join("") : asList(value, frame).toReversed();
}

function range(frame: Frame, count: unknown): number[] {
  const length = Math.max(0, asWhole(count));
  frame.charge(length);
  return Array.from({ length }, (_, index) => index);
}

function entriesOf(value: unknown, frame: Frame): [string, unknown][] {
  if (!isMap(value)) throw expected("a map", value);
  return keysOf(value, frame).map((key) => [key, value[key]]);
}

function containsAll(frame: Frame, whole: unknown, part: unknown): boolean {
  const list = asList(whole, frame);
  return asList(part, frame).every((element) => isIn(element, list, frame));
}

function intersects(frame: Frame, a: unknown, b: unknown): boolean {
  const list = asList(a, frame);
  return asList(b, frame).some((element) => isIn(element, list, frame));
}

export const COLLECTION_FUNCTIONS: FunctionTable = {
  size: takes(1, size),
  ".size": takes(1, size),
  ".sum": takes(1, (frame, list) => asList(list, frame).reduce((sum, element) => addNumbers(sum, element), 0)),
  ".min": takes(1, (frame, list) => extreme(asList(list, frame), -1, frame)),
  ".max": takes(1, (frame, list) => extreme(asList(list, frame), 1, frame)),
  ".sort": takes(1, (frame, list) => sortedBy(asList(list, frame), asList(list, frame), frame)),
  ".distinct": takes(1, distinct),
  ".flatten": takes(1, flatten),
  ".slice": takes([2, 3], slice),
  ".reverse": takes(1, reverse),
  ".keys": takes(1, (frame, map) => entriesOf(map, frame).map(([key]) => key)),
  ".values": takes(1, (frame, map) => entriesOf(map, frame).map(([, value]) => value)),
  ".merge": takes(2, (frame, map, other) => Object.fromEntries([...entriesOf(map, frame), ...entriesOf(other, frame)])),
  "lists.range": takes(1, range),
  "sets.contains": takes(2, containsAll),
  "sets.intersects": takes(2, intersects),
  "sets.equivalent": takes(2, (frame, a, b) => containsAll(frame, a, b) && containsAll(frame, b, a)),
};
