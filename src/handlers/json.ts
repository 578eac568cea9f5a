import { randomUUID } from "node:crypto";

/** Stands in for a big integer while the built-in parser or writer runs. No data can guess it. */
const MARK = `bigint-${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Converting digits takes more than linear time. */
const MAX_DIGITS = 4096;

/** `JSON.parse`, but an integer that a double cannot hold becomes a `BigInt`. */
export function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return parsed;

  const marked = text.replace(STRING_OR_NUMBER, (token) => (isUnsafeInteger(token) ? `"${MARK}${token}"` : token));
  if (marked.length === text.length) return parsed;
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

function isUnsafeInteger(token: string): boolean {
  if (token.length < 16 || !/^-?\d+$/.test(token)) return false;
  if (token.length > MAX_DIGITS) throw new RangeError(`an integer has over ${MAX_DIGITS} digits`);
  return !Number.isSafeInteger(Number(token));
}

export function parseJsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** `JSON.stringify`, but it writes a `BigInt` in full and throws where it would silently write `null` or `{}`. */
export function stringifyJson(data: unknown): string {
  const text: string | undefined = JSON.stringify(data, (_, value: unknown) => {
    if (typeof value === "bigint") return `${MARK}${value}`;
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError("JSON cannot hold NaN or infinity");
    if (value instanceof Map || value instanceof Set) throw new TypeError("JSON cannot hold a Map or a Set");
    return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
  });
  return (text ?? "null").replace(MARKED, "$1");
}
