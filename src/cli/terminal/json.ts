import { unicodeEscape } from "./text.js";

/** JSON leaves these as they are, though a terminal acts on them. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** Handlers may return values that JSON would refuse, or silently turn into `{}` or `null`. */
function printable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array) return [...value];
  return value;
}

export function toJson(value: unknown, indentation = 0): string {
  return (JSON.stringify(value, printable, indentation) ?? "null").replace(TERMINAL_CONTROLS, unicodeEscape);
}
