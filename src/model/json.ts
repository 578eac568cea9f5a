/** JSON for a model or a digest: a `BigInt` becomes a text of its digits. */
export function jsonText(data: unknown): string {
  return JSON.stringify(data, (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value));
}
