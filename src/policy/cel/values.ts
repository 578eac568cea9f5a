import { Decimal, isExactNumber } from "../../model/decimal.js";
import { setOwn } from "../../model/facts.js";
import { Unknown } from "./failure.js";
import type { Frame } from "./frame.js";

/** A CEL value with no counterpart in plain data. It leaves an expression as text. */
export abstract class Opaque {
  abstract toJSON(): string;
}

export class Duration extends Opaque {
  readonly ms: number;

  constructor(ms: number) {
    super();
    this.ms = ms;
  }

  override toJSON(): string {
    return `${this.ms / 1000}s`;
  }
}

export class TypeName extends Opaque {
  readonly kind: Kind;

  constructor(kind: Kind) {
    super();
    this.kind = kind;
  }

  override toJSON(): string {
    return this.kind;
  }
}

export type Kind =
  | "null_type"
  | "bool"
  | "number"
  | "string"
  | "bytes"
  | "list"
  | "map"
  | "timestamp"
  | "duration"
  | "type"
  | "unsupported value";

export function kindOf(value: unknown): Kind {
  switch (typeof value) {
    case "string":
      return "string";
    case "boolean":
      return "bool";
    case "number":
    case "bigint":
      return "number";
    case "undefined":
      return "null_type";
    case "object":
      return value === null ? "null_type" : kindOfObject(value);
    default:
      return "unsupported value";
  }
}

function kindOfObject(value: object): Kind {
  if (Array.isArray(value)) return "list";
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return "map";
  if (value instanceof Decimal) return "number";
  if (value instanceof Date) return "timestamp";
  if (value instanceof Uint8Array) return "bytes";
  if (value instanceof Duration) return "duration";
  if (value instanceof TypeName) return "type";
  // Read by their properties, these would pass for empty maps.
  return value instanceof Map || value instanceof Set ? "unsupported value" : "map";
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return kindOf(value) === "map";
}

export function fieldOf(map: Readonly<Record<string, unknown>>, key: string): unknown {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** As in JSON, a field that holds `undefined` is not there. */
export function keysOf(map: Readonly<Record<string, unknown>>, frame: Frame): string[] {
  const keys = Object.keys(map);
  frame.charge(keys.length);
  return keys.filter((key) => map[key] !== undefined);
}

export function mapKey(key: unknown): string {
  if (typeof key === "string") return key;
  if (isExactNumber(key) || typeof key === "boolean") return String(key);
  throw mismatch("a map key", key);
}

export function mismatch(operation: string, ...operands: unknown[]): Unknown {
  return new Unknown(`${operation} does not take ${operands.map(kindOf).join(" and ")}`);
}

/** Notes a value that goes into a list or a map. */
export function contained(value: unknown, frame: Frame): unknown {
  if (value instanceof Opaque) frame.holdsOpaque = true;
  return value;
}

export function toPlain(value: unknown, frame: Frame): unknown {
  if (value instanceof Opaque) return value.toJSON();
  if (!frame.holdsOpaque) return value;
  frame.charge(1);
  if (Array.isArray(value)) return value.map((element) => toPlain(element, frame));
  if (!isMap(value)) return value;
  const plain: Record<string, unknown> = {};
  for (const key of keysOf(value, frame)) setOwn(plain, key, toPlain(value[key], frame));
  return plain;
}
