import { Decimal, exactNumber } from "./decimal.js";

/** Stands in for a long number while the built-in parser or writer runs. No data can guess it. */
const MARK = `number-${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A double holds any number of up to 15 digits whose exponent has up to two. */
const MAYBE_LONG = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/**
 * The one reader of JSON from outside. It is `JSON.parse`, but a number that a double cannot hold
 * becomes a `BigInt` or a `Decimal`.
 */
export function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!MAYBE_LONG.test(text)) return parsed;

  const isLong = (token: string): boolean =>
    !token.startsWith('"') && MAYBE_LONG.test(token) && typeof exactNumber(token) !== "number";
  const marked = text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${MARK}${token}"` : token));
  if (marked.length === text.length) return parsed;
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? exactNumber(value.slice(MARK.length)) : value,
  );
}

export function parseJsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** `JSON.stringify`, but it writes long numbers in full and throws where it would silently write `null` or `{}`. */
export function stringifyJson(data: unknown): string {
  const text: string | undefined = JSON.stringify(data, function (this: Record<string, unknown>, key, value: unknown) {
    // `value` is what `toJSON` made of it.
    const given = this[key];
    if (typeof given === "bigint" || given instanceof Decimal) return `${MARK}${given}`;
    if (given instanceof Uint8Array) return Buffer.from(given).toString("base64");
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError("JSON cannot hold NaN or infinity");
    if (value instanceof Map || value instanceof Set) throw new TypeError("JSON cannot hold a Map or a Set");
    return value;
  });
  return (text ?? "null").replace(MARKED, "$1");
}

/** JSON for a model or a digest: a long number becomes a text of its digits. */
export function jsonText(data: unknown): string {
  return JSON.stringify(data, (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value));
}
