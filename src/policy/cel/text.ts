import { Decimal, inFull } from "../../model/decimal.js";

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("base64");
}

function jsonOf(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // A Buffer has already been through its own `toJSON`.
  const original = this[key];
  if (original instanceof Uint8Array) return base64(original);
  return typeof value === "bigint" ? String(value) : value;
}

/** How a value reads inside text. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === undefined) return "";
  if (typeof value === "number" && value !== 0 && Math.abs(value) < 1e-6) return inFull(value);
  if (typeof value !== "object" || value === null || value instanceof Decimal) return String(value);
  if (value instanceof Date) return String(value.toJSON());
  if (value instanceof Uint8Array) return base64(value);
  return JSON.stringify(value, jsonOf);
}
