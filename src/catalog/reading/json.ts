import { messageOf } from "../../model/diagnostic.js";
import { markNumbers, reviveNumbers } from "../../model/json.js";
import { byValue, Digits, type DigitsReader, readDigits } from "./digits.js";
import { outlineOf } from "./outline.js";
import { repeatedKeys } from "./repeats.js";
import { positionAt } from "./text.js";
import { MAX_DEPTH, MAX_VALUES, tooDeep, tooManyValues, Unreadable } from "./unreadable.js";
import type { Parsed } from "./yaml.js";

/** A file's JSON: within limits, with the place of a mistake, and with no key set twice. */
export function parseJsonFile(text: string, read: DigitsReader = byValue): Parsed {
  const keysWritten = scan(text);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    // Some of the parser's messages quote the text around the mistake, which may hold a secret.
    const reason = messageOf(error).replace(/(, (\.\.\.)?".*| in JSON at position.*)$/s, "");
    const hint = "JSON has no comments, single quotes or trailing commas. A .yaml file allows all three.";
    throw new Unreadable("SYNTAX", `It is not valid JSON: ${reason}.`, hint, positionAt(text, errorOffset(text)));
  }
  // JSON.parse keeps the last of two equal keys, so a repeat shows as a key that went missing.
  const repeats = keysWritten === countKeys(data) ? [] : repeatedKeys(text, outlineOf(text));
  const marked = markNumbers(text, (token) => String(Number(token)) !== token);
  if (marked === text) return { data, repeats };
  const withDigits = reviveNumbers(marked, (token) => new Digits(token, Number(token)));
  return { data: readDigits(withDigits, read), repeats };
}

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\:,[]{}');

/** Enforces the limits before anything is built, and counts the keys. */
function scan(text: string): number {
  let keys = 0;
  let values = 0;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) inString = !inString;
    else if (inString) index += code === BACKSLASH ? 1 : 0;
    else if (code === COLON) keys++;
    else if (code === COMMA) values++;
    else if (code === CLOSE_LIST || code === CLOSE_MAP) depth--;
    else if (code === OPEN_LIST || code === OPEN_MAP) {
      values++;
      if (++depth > MAX_DEPTH) throw tooDeep(positionAt(text, index));
    }
  }
  if (values > MAX_VALUES) throw tooManyValues();
  return keys;
}

function countKeys(data: unknown): number {
  if (typeof data !== "object" || data === null) return 0;
  const values = Array.isArray(data) ? data : Object.values(data);
  let count = Array.isArray(data) ? 0 : values.length;
  for (const value of values) count += countKeys(value);
  return count;
}

/** The parser does not always say where it stopped, so this bisects for the shortest start that is wrong. */
function errorOffset(text: string): number {
  let low = 0;
  let high = text.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (couldContinue(text.slice(0, middle + 1))) low = middle + 1;
    else high = middle;
  }
  return low;
}

function couldContinue(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const message = messageOf(error);
    return message.startsWith("Unexpected end") || Number(/at position (\d+)/.exec(message)?.[1]) >= start.length;
  }
}
