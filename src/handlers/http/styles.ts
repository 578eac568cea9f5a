import type { HttpStyle, StyleMap } from "../../model/http-style.js";
import { stringifyJson } from "../../model/json.js";
import { compileTemplate, textOf } from "../../policy/template.js";
import { unsent } from "../call-error.js";
import type { Piece } from "../render.js";
import { encodeFields, hasFields, percentEncoded } from "./url.js";

type Encode = (text: string) => string;
type Fields = Readonly<Record<string, unknown>>;

const DELIMITERS: Partial<Record<HttpStyle["style"], string>> = {
  spaceDelimited: "%20",
  pipeDelimited: "%7C",
  tabDelimited: "%09",
};
/** The reserved characters that cannot end a value or start another: `$ , / : ? @ [ ]`. */
const HARMLESS_RESERVED = /%(24|2C|2F|3A|3F|40|5B|5D)/g;
const NOT_COOKIE_TEXT = /[^\x21\x23-\x2b\x2d-\x3a\x3c-\x5b\x5d-\x7e]+|%/g;

export function styleOf(styles: StyleMap | undefined, name: string): HttpStyle | undefined {
  return styles !== undefined && Object.hasOwn(styles, name) ? styles[name] : undefined;
}

/** A query or a form. A field with no style is encoded as `encodeFields` does. */
export function styledFields(fields: Fields, styles: StyleMap | undefined, where: string): string {
  const encoded = Object.entries(fields).flatMap(([name, value]) => {
    const style = styleOf(styles, name);
    if (style === undefined) return encodeFields({ [name]: value }, where);
    if (style.style === "deepObject") return encodeFields({ [name]: value }, where, true);
    const strict: Encode = (text) => percentEncoded(text, where);
    const lenient: Encode = (text) => strict(text).replace(HARMLESS_RESERVED, decodeURIComponent);
    return namedValues(name, value, style, style.allowReserved ? lenient : strict, Object.keys(fields));
  });
  return encoded.filter((pair) => pair !== "").join("&");
}

export function cookieHeader(cookies: Fields, styles: StyleMap | undefined): string | undefined {
  const encode: Encode = (text) => text.replace(NOT_COOKIE_TEXT, (found) => percentEncoded(found, "cookies"));
  const pairs = Object.entries(cookies).flatMap(([name, value]) =>
    namedValues(name, value, styleOf(styles, name) ?? { style: "form" }, encode, Object.keys(cookies)),
  );
  return pairs.length === 0 ? undefined : pairs.join("; ");
}

export function styledHeaders(headers: Fields, styles: StyleMap | undefined): Fields {
  if (styles === undefined) return headers;
  const entries = Object.entries(headers).map(([name, value]) => {
    const style = styleOf(styles, name);
    return [name, style === undefined || value === null ? value : joinedValue(value, style, (text) => text)];
  });
  return Object.fromEntries(entries);
}

/** Encodes the pieces of a URL's template whose fact has a style. */
export function styledPieces(template: string, pieces: Piece[], styles: StyleMap | undefined): Piece[] {
  if (styles === undefined) return pieces;
  const { parts } = compileTemplate(template);
  const encode: Encode = (text) => percentEncoded(text, "path");
  return pieces.map((piece, index) => {
    const part = parts[index];
    const fact = part !== undefined && "expression" in part ? part.expression.facts[0] : undefined;
    const style = fact === undefined ? undefined : styleOf(styles, fact);
    if (piece.from !== "data" || fact === undefined || style === undefined) return piece;
    if (piece.text === "" || itemsOf(piece.value, false, encode).length === 0) {
      throw unsent(`Cannot render path: ${fact} is empty`);
    }
    return { ...piece, encoded: pathValue(style.name ?? fact, piece.value, style, encode) };
  });
}

function pathValue(name: string, value: unknown, style: HttpStyle, encode: Encode): string {
  if (style.style === "matrix") return `;${namedValues(name, value, style, encode, []).join(";")}`;
  if (style.style !== "label") return joinedValue(value, style, encode);
  return `.${itemsOf(value, style.explode === true, encode).join(style.explode ? "." : ",")}`;
}

function namedValues(name: string, value: unknown, style: HttpStyle, encode: Encode, taken: string[]): string[] {
  if (value === undefined || value === null) return [];
  const explode = style.style !== "json" && (style.explode ?? style.style === "form");
  if (!explode) return [`${encode(name)}=${joinedValue(value, style, encode)}`];
  if (!hasFields(value)) return itemsOf(value, true, encode).map((item) => `${encode(name)}=${item}`);
  // An exploded object's keys become fields of their own, and must not pass for one that the catalog sets.
  if (Object.keys(value).some((key) => key.includes("=") || (key !== name && taken.includes(key)))) {
    throw unsent(`Cannot render ${name}: one of its keys would be taken for another parameter`);
  }
  return itemsOf(value, true, encode);
}

function joinedValue(value: unknown, { style, explode }: HttpStyle, encode: Encode): string {
  if (style === "json") return encode(stringifyJson(value));
  return itemsOf(value, explode === true, encode).join(DELIMITERS[style] ?? ",");
}

/** A list's items; an object's `key=value` pairs, or its keys and values in turn; or the value itself. */
function itemsOf(value: unknown, explode: boolean, encode: Encode): string[] {
  const text = (item: unknown): string => encode(textOf(item));
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(text);
  if (!hasFields(value)) return [text(value)];
  return Object.entries(value)
    .filter(([, item]) => item !== null && item !== undefined)
    .flatMap(([key, item]) => (explode ? [`${text(key)}=${text(item)}`] : [text(key), text(item)]));
}
