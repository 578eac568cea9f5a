import { Decimal } from "./decimal.js";
import { RumoError } from "./diagnostic.js";
import { isRecord, setOwn } from "./facts.js";

/**
 * The one codec for stored values. A text starts with the format's version and a letter: `j` for
 * plain JSON, or `t` for JSON in which `{ "$": tag, "v": … }` stands for what JSON cannot hold.
 */
const PLAIN = "1j";
const TAGGED = "1t";
const MAX_DEPTH = 256;

export function encodeValue(value: unknown): string {
  if (isPlainJson(value)) return PLAIN + JSON.stringify(value);
  return TAGGED + JSON.stringify(tag(value, 0));
}

export function decodeValue(text: string): unknown {
  if (text.startsWith(PLAIN)) return JSON.parse(text.slice(PLAIN.length));
  if (text.startsWith(TAGGED)) return untag(JSON.parse(text.slice(TAGGED.length)));
  throw new RumoError(
    "invalid",
    "VALUE_FORMAT",
    "A stored value is in a format newer than this Rumo reads. Upgrade Rumo.",
  );
}

/** One text for equal values, whatever the order of their keys. */
export function canonicalText(value: unknown): string {
  if (isPlainJson(value)) return PLAIN + JSON.stringify(withSortedKeys(value));
  return TAGGED + JSON.stringify(withSortedKeys(tag(value, 0)));
}

function withSortedKeys(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(withSortedKeys);
  if (!isRecord(data)) return data;
  const sorted = {};
  for (const key of Object.keys(data).sort()) setOwn(sorted, key, withSortedKeys(data[key]));
  return sorted;
}

function unstorable(what: string): RumoError {
  return new RumoError("invalid", "VALUE_NOT_STORABLE", `The value cannot be stored: it ${what}.`);
}

/** Whether `JSON.stringify` keeps all of it. */
export function isPlainJson(value: unknown, depth = 0): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) {
    for (const element of value) if (!isPlainJson(element, depth + 1)) return false;
    return true;
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) return false;
  for (const key in value) {
    if (!isPlainJson((value as Record<string, unknown>)[key], depth + 1)) return false;
  }
  return true;
}

function tag(value: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) throw unstorable(`refers to itself, or is nested past ${MAX_DEPTH} levels`);
  switch (typeof value) {
    case "undefined":
      return { $: "undefined" };
    case "bigint":
      return { $: "bigint", v: value.toString() };
    case "number":
      if (Object.is(value, -0)) return { $: "number", v: "-0" };
      return Number.isFinite(value) ? value : { $: "number", v: String(value) };
    case "function":
    case "symbol":
      throw unstorable(`holds a ${typeof value}`);
    case "object":
      return value === null ? null : tagObject(value, depth + 1);
    default:
      return value;
  }
}

function tagObject(value: object, depth: number): unknown {
  if (Array.isArray(value)) return Array.from(value, (element) => tag(element, depth));
  if (value instanceof Decimal) return { $: "decimal", v: String(value) };
  if (value instanceof Date) return { $: "date", v: tag(value.getTime(), depth) };
  if (value instanceof Uint8Array) return { $: "bytes", v: Buffer.from(value).toString("base64") };
  if (value instanceof Map) return { $: "map", v: tag([...value], depth) };
  if (value instanceof Set) return { $: "set", v: tag([...value], depth) };
  if ("toJSON" in value && typeof value.toJSON === "function") return tag(value.toJSON(), depth);

  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind !== "Object") throw unstorable(`holds a ${kind}`);
  const entries = Object.entries(value).map(([key, field]) => [key, tag(field, depth)] as const);
  return Object.hasOwn(value, "$") ? { $: "object", v: entries } : Object.fromEntries(entries);
}

function untag(data: unknown): unknown {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(untag);
  const { $: name, v: content } = data as { $?: string; v: never };
  switch (name) {
    case undefined:
      return untagFields(Object.entries(data));
    case "object":
      return untagFields(content);
    case "undefined":
      return undefined;
    case "bigint":
      return BigInt(content);
    case "decimal":
      return new Decimal(content);
    case "number":
      return Number(content);
    case "date":
      return new Date(untag(content) as number);
    case "bytes":
      return new Uint8Array(Buffer.from(content, "base64"));
    case "map":
      return new Map(untag(content) as [unknown, unknown][]);
    case "set":
      return new Set(untag(content) as unknown[]);
    default:
      throw new RumoError("invalid", "VALUE_FORMAT", `A stored value has the unknown tag "${name}".`);
  }
}

function untagFields(entries: readonly (readonly [string, unknown])[]): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  for (const [key, field] of entries) setOwn(fields, key, untag(field));
  return fields;
}
