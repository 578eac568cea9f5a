import { Decimal, exactNumber } from "./decimal.js";

/** Stands in for a long number while the built-in parser or writer runs. No data can guess it. */
const MARK = `number-${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;
const MARKED = new RegExp(`"${MARK}([\\d.eE+-]+)"|${MARK}([\\d.eE+-]+)`, "g");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A double holds any number of up to 15 digits whose exponent has up to two. Spelled out, V8 scans it faster. */
const MAYBE_LONG = /\d[\d.][\d.][\d.][\d.][\d.][\d.][\d.][\d.]{8}|\d[eE][+-]?\d\d\d+(?![\w"-])/;

/**
 * The one reader of JSON from outside. It is `JSON.parse`, but a number that a double cannot hold
 * becomes a `BigInt` or a `Decimal`.
 */
export function parseJson(text: string): unknown {
  return withLongNumbers(text, JSON.parse(text));
}

/** `parsed` is what `JSON.parse` made of the text. */
export function withLongNumbers(text: string, parsed: unknown): unknown {
  const marked = markLongNumbers(text);
  return marked === text ? parsed : reviveNumbers(marked);
}

/** JSON text with each long number as a marked string, which a parser that rounds will leave alone. */
export function markLongNumbers(text: string): string {
  const isLong = (token: string): boolean => MAYBE_LONG.test(token) && typeof exactNumber(token) !== "number";
  return MAYBE_LONG.test(text) ? markNumbers(text, isLong) : text;
}

export function markNumbers(text: string, isWanted: (token: string) => boolean): string {
  return text.replace(STRING_OR_NUMBER, (token) => (token[0] !== '"' && isWanted(token) ? `"${MARK}${token}"` : token));
}

/** Parses marked text. `read` gives each marked number its value. */
export function reviveNumbers(marked: string, read: (token: string) => unknown = exactNumber): unknown {
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? read(value.slice(MARK.length)) : value,
  );
}

export function holdsMark(data: unknown): boolean {
  if (typeof data === "string") return data.startsWith(MARK);
  return typeof data === "object" && data !== null && Object.values(data).some(holdsMark);
}

/** Text with its marked numbers as plain ones again. */
export function unmarkNumbers(text: string): string {
  if (!text.includes(MARK)) return text;
  return text.replace(MARKED, (_, quoted?: string, bare?: string) => quoted ?? bare ?? "");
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
    if (given instanceof Uint8Array) return base64Of(given);
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError("JSON cannot hold NaN or infinity");
    if (value instanceof Map || value instanceof Set) throw new TypeError("JSON cannot hold a Map or a Set");
    return value;
  });
  return unmarkNumbers(text ?? "null");
}

/**
 * JSON for a person, a model or any client, whose parser may round: a long number is a text of its digits, and bytes
 * are `{ base64 }`. Both can be given back in that form. Nothing silently becomes `{}` or `null`.
 */
export function jsonText(data: unknown, indentation = 0): string {
  return JSON.stringify(data, printable, indentation) ?? "null";
}

function printable(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value !== "object") return value;
  const given = this[key];
  if (given instanceof Uint8Array) return { base64: base64Of(given) };
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

/** The client also runs in browsers, which have no `Buffer`. */
function base64Of(bytes: Uint8Array): string {
  if (typeof Buffer === "function") return Buffer.from(bytes).toString("base64");
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
