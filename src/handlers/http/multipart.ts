import { randomUUID } from "node:crypto";
import type { HttpStyle, StyleMap } from "../../model/http-style.js";
import { stringifyJson } from "../../model/json.js";
import { textOf } from "../../policy/template.js";
import { unsent } from "../call-error.js";
import type { Body } from "./body.js";
import { bytesOf, encodeText, isBytes } from "./bytes.js";
import { OCTET_STREAM } from "./media-type.js";
import { styleOf } from "./styles.js";
import { hasFields } from "./url.js";

interface Part {
  content: string | Uint8Array;
  filename?: string;
  type?: string;
}

/** A `multipart/form-data` body. Null is left out, a list repeats its name, and an object is sent as JSON. */
export function multipartBody(fields: Readonly<Record<string, unknown>>, styles: StyleMap | undefined): Body {
  const boundary = `rumo-${randomUUID()}`;
  const entries = Object.entries(fields).flatMap((entry) =>
    styleOf(styles, entry[0])?.style === "deepObject" ? bracketed(entry) : [entry],
  );
  const chunks = entries.flatMap(([name, value]) => {
    const style = styleOf(styles, name)?.style;
    const values = Array.isArray(value) && style !== "json" ? value : [value];
    return values
      .filter((each) => each !== null && each !== undefined)
      .map((each) => partOf(name, each, style))
      .flatMap((part) => [`--${boundary}\r\n${headersOf(name, part)}\r\n`, part.content, "\r\n"]);
  });
  const content = Buffer.concat([...chunks, `--${boundary}--\r\n`].map((chunk) => Buffer.from(chunk)));
  return { content, type: `multipart/form-data; boundary=${boundary}` };
}

/** `a[0][b]`, for each plain value or file within a field. */
function bracketed([name, value]: [string, unknown]): [string, unknown][] {
  if (isBytes(value) || !(Array.isArray(value) || hasFields(value))) return [[name, value]];
  if (Array.isArray(value) && value.length === 0) return [[name, ""]];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (/[[\]]/.test(key)) throw unsent(`Cannot render body.${name}: one of its keys has a bracket`);
    return bracketed([`${name}[${key}]`, inner]);
  });
}

function partOf(name: string, value: unknown, style: HttpStyle["style"] | undefined): Part {
  if (value instanceof Uint8Array) return fileOf(name, { base64: value });
  if (style === "file" || (style !== "json" && isBytes(value))) return fileOf(name, value);
  if (style === "json" || hasFields(value)) return { content: stringifyJson(value), type: "application/json" };
  return { content: encodeText(textOf(value), undefined, `body.${name}`) };
}

/** Its text, or `{ filename, type, text | base64 }`. A value never names a file to read. */
function fileOf(name: string, value: unknown): Part {
  const {
    filename = name,
    type = OCTET_STREAM,
    text,
    base64,
    ...others
  } = hasFields(value) ? value : { text: textOf(value) };
  if (
    Object.keys(others).length === 0 &&
    typeof filename === "string" &&
    typeof type === "string" &&
    /^[ -~]+$/.test(type)
  ) {
    const where = `body.${name}`;
    if (typeof text === "string" && base64 === undefined)
      return { content: encodeText(text, type, where), filename, type };
    if (base64 !== undefined && text === undefined) return { content: bytesOf(base64, where), filename, type };
  }
  throw unsent(`Cannot render body.${name}: a file is text, or { filename, type } with \`text\` or \`base64\``);
}

function headersOf(name: string, { filename, type }: Part): string {
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const file = filename === undefined ? "" : `; filename=${quoted(filename)}`;
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}${file}\r\n`;
  return type === undefined ? disposition : `${disposition}Content-Type: ${type}\r\n`;
}
