import { Decimal } from "../../model/decimal.js";
import { isRecord } from "../../model/facts.js";
import { httpUrlOf } from "../../model/url.js";
import { textOf } from "../../policy/template.js";
import { unsent } from "../call-error.js";
import type { Piece } from "../render.js";

const PAST_AUTHORITY = /^https?:\/\/[^/\\?#]+[/\\?#]/i;
const HOST_TEXT = /^[\w.:-]+$/;
/** The URL parser drops tabs and line ends, and reads `%2e` as a dot. */
const DOT_OR_EMPTY_SEGMENT = /^\s*((\.|%2e)\s*){0,2}$/i;

/** Builds a URL in which no value can change the host or climb the path. */
export function buildUrl(pieces: readonly Piece[], where: string): URL {
  const [first, second] = pieces;
  if (first?.from !== "env") return parseUrl(extend("", pieces, where), where);
  const base = first.text.trim();
  const doubledSlash = base.endsWith("/") && second?.from === "catalog" && second.text.startsWith("/");
  return parseUrl(extend(doubledSlash ? base.slice(0, -1) : base, pieces.slice(1), where), where);
}

/** Puts a path under a service's base URL, keeping the base's own path and query. */
export function joinPath(base: URL, pieces: readonly Piece[]): URL {
  const [first, ...rest] = pieces.filter((piece) => piece.from !== "catalog" || piece.text !== "");
  if (first === undefined) return base;
  const root = new URL(base);
  root.search = "";
  root.hash = "";
  const joined = first.from === "catalog" && /^[/?]/.test(first.text);
  const start = root.href.replace(/\/$/, "") + (joined ? "" : "/");
  return withQuery(parseUrl(extend(start, [first, ...rest], "path"), "path"), base.search.slice(1));
}

function extend(start: string, pieces: readonly Piece[], where: string): string {
  let text = start;
  const valuesInPath: number[] = [];
  for (const piece of pieces) {
    if (piece.from === "catalog") {
      text += piece.text;
    } else if (!PAST_AUTHORITY.test(text)) {
      const operatorsHost = piece.from === "env" && HOST_TEXT.test(piece.text);
      if (!operatorsHost) throw unsent(`Cannot render ${where}: a value cannot be part of the host`);
      text += piece.text;
    } else {
      if (
        piece.encoded === undefined &&
        typeof piece.value === "object" &&
        !(piece.value instanceof Date || piece.value instanceof Decimal)
      ) {
        throw unsent(`Cannot render ${where}: a list or an object cannot be part of a URL`);
      }
      if (!/[?#]/.test(text)) valuesInPath.push(text.length);
      text += piece.encoded ?? percentEncoded(piece.text, where);
    }
  }
  if (valuesInPath.some((offset) => DOT_OR_EMPTY_SEGMENT.test(segmentAt(text, offset)))) {
    throw unsent(`Cannot render ${where}: a value makes a path segment empty, "." or ".."`);
  }
  return text;
}

function segmentAt(url: string, offset: number): string {
  const start = Math.max(url.lastIndexOf("/", offset - 1), url.lastIndexOf("\\", offset - 1)) + 1;
  return url.slice(start).split(/[/\\?#]/, 1)[0] ?? "";
}

function parseUrl(text: string, where: string): URL {
  const url = httpUrlOf(text);
  if (url !== undefined) return url;
  throw unsent(`Cannot render ${where}: it is not an http or https URL`);
}

export function percentEncoded(text: string, where: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw unsent(`Cannot render ${where}: a value is not valid Unicode`);
  }
}

/**
 * Encodes a query or a form. Null is left out, and an object's fields are `name[field]`.
 * A list of plain values repeats its name, or if `indexed` is `name[0]`, as a list of objects always is.
 * An empty `indexed` list is `name=`, which clears it: left out, it would change nothing.
 */
export function encodeFields(fields: Readonly<Record<string, unknown>>, where: string, indexed = false): string {
  const pairs = (name: string, value: unknown): string[] => {
    if (value === undefined || value === null) return [];
    if (Array.isArray(value)) {
      if (indexed && value.length === 0) return pairs(name, "");
      return value.flatMap((entry, index) => pairs(indexed || hasFields(entry) ? `${name}[${index}]` : name, entry));
    }
    if (hasFields(value)) return Object.entries(value).flatMap(([key, entry]) => pairs(`${name}[${key}]`, entry));
    return [`${percentEncoded(name, where)}=${percentEncoded(textOf(value), where)}`];
  };
  return Object.entries(fields)
    .flatMap(([name, value]) => pairs(name, value))
    .join("&");
}

export function hasFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Date) && !(value instanceof Uint8Array);
}

export function withQuery(url: URL, encoded: string): URL {
  if (encoded === "") return url;
  const extended = new URL(url);
  extended.search = url.search === "" ? encoded : `${url.search}&${encoded}`;
  return extended;
}

/** Replaces one parameter, leaving the others encoded as they were. */
export function withParameter(url: URL, name: string, value: unknown): URL {
  const others = new URL(url);
  const pairs = url.search.slice(1).split("&");
  others.search = pairs.filter((pair) => !new URLSearchParams(pair).has(name)).join("&");
  return withQuery(others, encodeFields({ [name]: value }, "next"));
}
