/** Handlers may return values that JSON would refuse, or silently turn into `{}` or `null`. They read as in the CLI. */
function printable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array) return [...value];
  return value;
}

export function toJson(value: unknown): string {
  return JSON.stringify(value, printable) ?? "null";
}
