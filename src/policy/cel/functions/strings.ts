import type { CelInput } from "@bufbuild/cel";
import { isExactNumber } from "../../../model/decimal.js";
import { isIn, positionIn } from "../comparison.js";
import { Unknown } from "../failure.js";
import type { Frame } from "../frame.js";
import { callLibrary } from "../library.js";
import { textOf } from "../text.js";
import { toPlain } from "../values.js";
import { asList, asRange, asText, asWhole, expected, type FunctionTable, takes } from "./definition.js";

const PATTERN_COST = 50;
const MOST_FORMATTED = 1e12;
const FORMAT_CLAUSE = /%(?:\.\d*)?(.)/gs;

function split(frame: Frame, text: unknown, separator: unknown, limit: unknown = -1): string[] {
  const by = asText(separator, frame);
  const parts = by === "" ? [...asText(text, frame)] : asText(text, frame).split(by);
  frame.charge(parts.length);
  const most = asWhole(limit);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(by)];
}

function join(frame: Frame, list: unknown, separator: unknown = ""): string {
  const between = asText(separator, frame);
  const parts = asList(list, frame).map((part) => asText(isExactNumber(part) ? String(part) : part, frame));
  frame.chargeText(between.length * parts.length);
  return parts.join(between);
}

function replace(frame: Frame, text: unknown, old: unknown, replacement: unknown, limit: unknown = -1): string {
  const most = asWhole(limit);
  return join(frame, split(frame, text, old, most < 0 ? -1 : most + 1), replacement);
}

function indexOf(frame: Frame, within: unknown, wanted: unknown, start: unknown = 0): number {
  if (Array.isArray(within) && start === 0) return positionIn(within, wanted, frame);
  const text = asText(within, frame);
  return text.indexOf(asText(wanted, frame), asRange(start, undefined, text.length)[0]);
}

function lastIndexOf(frame: Frame, within: unknown, wanted: unknown, end?: unknown): number {
  const text = asText(within, frame);
  return text.lastIndexOf(asText(wanted, frame), asRange(0, end, text.length)[1]);
}

function substring(frame: Frame, value: unknown, start: unknown, end?: unknown): string {
  const characters = [...asText(value, frame)];
  frame.charge(characters.length / 4);
  return characters.slice(...asRange(start, end, characters.length)).join("");
}

/** Positions count characters, as `size` and `substring` do, and not UTF-16 units. */
function inCharacters(search: typeof lastIndexOf): typeof lastIndexOf {
  return (frame, within, wanted, from) => {
    if (typeof within !== "string") return search(frame, within, wanted, from);
    const unit = from === undefined ? undefined : substring(frame, within, 0, from).length;
    const found = search(frame, within, wanted, unit);
    return found < 0 ? found : [...within.slice(0, found)].length;
  };
}

function matches(frame: Frame, value: unknown, regex: unknown): unknown {
  const bindings = { text: asText(value, frame), pattern: asText(regex, frame) };
  frame.charge(PATTERN_COST + bindings.pattern.length + bindings.text.length);
  return callLibrary("text.matches(pattern)", bindings, "a pattern is not a valid RE2 expression");
}

/** The library tells whole numbers from others, so each is handed over as its clause needs it. */
function formatArgument(value: unknown, clause: string | undefined, frame: Frame): CelInput {
  if (!isExactNumber(value) || clause === "s") return asText(textOf(toPlain(value, frame)), frame);
  const isFraction = clause === "f" || clause === "e" || !Number.isInteger(Number(value));
  if (typeof value === "number" || (typeof value === "bigint" && !isFraction))
    return isFraction ? value : BigInt(value);
  // `%.2f` asks for rounding, but not for that of a double, which changes the digits before those.
  if (Math.abs(Number(value)) >= MOST_FORMATTED) throw new Unknown("format() would round a long number; use %s");
  return Number(value);
}

function format(frame: Frame, pattern: unknown, list: unknown): unknown {
  const text = asText(pattern, frame);
  const clauses = [...text.matchAll(FORMAT_CLAUSE)].map((match) => match[1]).filter((clause) => clause !== "%");
  const values = asList(list, frame).map((value, index) => formatArgument(value, clauses[index], frame));
  frame.charge(PATTERN_COST * values.length);
  return callLibrary("text.format(values)", { text, values }, "a format does not fit its values");
}

function encodeBase64(frame: Frame, value: unknown): string {
  if (typeof value !== "string" && !(value instanceof Uint8Array)) throw expected("bytes", value);
  frame.chargeText(value.length);
  return Buffer.from(value).toString("base64");
}

function decodeBase64(frame: Frame, value: unknown): Uint8Array {
  const text = asText(value, frame);
  if (!/^[\w+/-]*={0,2}$/.test(text)) throw new Unknown("a string is not base64");
  return new Uint8Array(Buffer.from(text, "base64"));
}

export const STRING_FUNCTIONS: FunctionTable = {
  ".contains": takes(2, (frame, within, part) =>
    Array.isArray(within) ? isIn(part, within, frame) : asText(within, frame).includes(asText(part, frame)),
  ),
  ".startsWith": takes(2, (frame, text, start) => asText(text, frame).startsWith(asText(start, frame))),
  ".endsWith": takes(2, (frame, text, end) => asText(text, frame).endsWith(asText(end, frame))),
  ".matches": takes(2, matches),
  matches: takes(2, matches),
  ".lowerAscii": takes(1, (frame, text) => asText(text, frame).replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  ".upperAscii": takes(1, (frame, text) => asText(text, frame).replace(/[a-z]+/g, (run) => run.toUpperCase())),
  ".trim": takes(1, (frame, text) => asText(text, frame).trim()),
  ".split": takes([2, 3], split),
  ".join": takes([1, 2], join),
  ".replace": takes([3, 4], replace),
  ".indexOf": takes([2, 3], inCharacters(indexOf)),
  ".lastIndexOf": takes([2, 3], inCharacters(lastIndexOf)),
  ".substring": takes([2, 3], substring),
  ".charAt": takes(2, (frame, text, position) => [...substring(frame, text, position)][0] ?? ""),
  ".format": takes(2, format),
  "strings.quote": takes(1, (frame, text) => JSON.stringify(asText(text, frame))),
  "base64.encode": takes(1, encodeBase64),
  "base64.decode": takes(1, decodeBase64),
};
