import { isExactNumber } from "../model/decimal.js";
import { isRecord } from "../model/facts.js";

const DEEPEST = 4;

export type Shape = string | { listOf: Shape } | { fields: Record<string, Shape>; undeclaredFields?: true };

/**
 * Describes a value without quoting any of it. A key is a service's text as much as a value is, so a
 * field is named only if the catalog's schema names it, and in the schema's order.
 */
export function shapeOf(value: unknown, schema: unknown, depth = 0): Shape {
  if (value === null || value === undefined) return "null";
  if (isExactNumber(value)) return "number";
  if (value instanceof Uint8Array) return "bytes";
  if (typeof value !== "object") return typeof value;
  const declared = isRecord(schema) ? schema : {};
  if (Array.isArray(value)) {
    return value.length === 0 || depth >= DEEPEST ? "list" : { listOf: shapeOf(value[0], declared.items, depth + 1) };
  }
  if (!isRecord(value) || !isRecord(declared.properties) || depth >= DEEPEST) return "object";
  const known = Object.entries(declared.properties).filter(([name]) => Object.hasOwn(value, name));
  const fields = Object.fromEntries(known.map(([name, part]) => [name, shapeOf(value[name], part, depth + 1)]));
  return Object.keys(value).length > known.length ? { fields, undeclaredFields: true } : { fields };
}
