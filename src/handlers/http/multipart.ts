import { randomUUID } from "node:crypto";
import type { HttpStyle, StyleMap } from "../../model/http-style.js";
import { stringifyJson } from "../../model/json.js";
import { textOf } from "../../policy/template.js";
import { unsent } from "../call-error.js";
import { styleOf } from "./styles.js";
import { hasFields } from "./url.js";

interface Part {
  content: string | Uint8Array;
  filename?: string;
  type?: string;
}

const BINARY = "application/octet-stream";

/** A `multipart/form-data` body. Null is left out, a list repeats its name, and an object is sent as JSON. */
export function multipartBody(
  fields: Readonly<Record<string, unknown>>,
  styles: StyleMap | undefined,
): { body: Buffer; contentType: string } {
  const boundary = `rumo-${randomUUID()}`;
  const chunks = Object.entries(fields).flatMap(([name, value]) => {
    const style = styleOf(styles, name)?.style;
    const values = Array.isArray(value) && style !== "json" ? value : [value];
    return values
      .filter((each) => each !== null && each !== undefined)
      .map((each) => partOf(name, each, style))
      .flatMap((part) => [`--${boundary}\r\n${headersOf(name, part)}\r\n`, part.content, "\r\n"]);
  });
  const body = Buffer.concat([...chunks, `--${boundary}--\r\n`].map((chunk) => Buffer.from(chunk)));
  return { body, contentType: `multipart/form-data; boundary=${boundary}` };
}

function partOf(name: string, value: unknown, style: HttpStyle["style"] | undefined): Part {
  if (value instanceof Uint8Array) return { content: value, filename: name, type: BINARY };
  if (style === "file") return fileOf(name, value);
  if (style === "json" || hasFields(value)) return { content: stringifyJson(value), type: "application/json" };
  return { content: textOf(value) };
}

/** Its text, or `{ filename, type, text | base64 }`. A value never names a file to read. */
function fileOf(name: string, value: unknown): Part {
  const { filename = name, type = BINARY, text, base64 } = hasFields(value) ? value : { text: textOf(value) };
  if (typeof filename === "string" && typeof type === "string" && /^[ -~]+$/.test(type)) {
    if (typeof text === "string" && base64 === undefined) return { content: text, filename, type };
    if (typeof base64 === "string" && text === undefined && /^[\w+/\s-]*={0,2}\s*$/.test(base64)) {
      return { content: Buffer.from(base64, "base64"), filename, type };
    }
  }
  throw unsent(`Cannot render body.${name}: a file is text, or { filename, type } with \`text\` or \`base64\``);
}

function headersOf(name: string, { filename, type }: Part): string {
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const file = filename === undefined ? "" : `; filename=${quoted(filename)}`;
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}${file}\r\n`;
  return type === undefined ? disposition : `${disposition}Content-Type: ${type}\r\n`;
}
