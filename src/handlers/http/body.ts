import { isRecord } from "../../model/facts.js";
import type { HttpHandler } from "../../model/handler.js";
import type { StyleMap } from "../../model/http-style.js";
import { stringifyJson } from "../../model/json.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import type { Piece, Renderer } from "../render.js";
import { bytesOf, encodeText, isBytes } from "./bytes.js";
import { FORM, JSON_TYPE, MARKUP, MULTIPART_FORM, OCTET_STREAM } from "./media-type.js";
import { multipartBody } from "./multipart.js";
import { styledFields } from "./styles.js";
import { BODY_METHODS } from "./transport.js";
import { percentEncoded } from "./url.js";

export interface Body {
  content: Uint8Array;
  type: string;
}

/** A request's body, written as its `Content-Type` says. */
export function bodyOf(
  { body, method, styles, optionalBody }: HttpHandler,
  statedType: string | undefined,
  attempt: Attempt,
  renderer: Renderer,
): Body | undefined {
  if (body === null || (body === undefined && !BODY_METHODS.has(method))) return undefined;
  const data = body === undefined ? attempt.input : renderer.data(body, "body");
  if (data === undefined || (optionalBody && isLeftOut(data, optionalBody.requires))) return undefined;
  if (data instanceof Uint8Array) return { content: data, type: statedType ?? OCTET_STREAM };

  const type = statedType ?? "application/json";
  const asText = (text: string): Body => ({ content: encodeText(text, type, "body"), type });
  if (JSON_TYPE.test(type)) return asText(stringifyJson(data));
  if (MULTIPART_FORM.test(type)) return multipartBody(fieldsOf(data), styles?.body);
  if (/^multipart\//i.test(type)) throw unsent("Of multipart bodies, only form-data is supported");
  if (typeof body === "string" && typeof data === "string")
    return asText(textBody(renderer.pieces(body, "body"), type));
  if (FORM.test(type)) return asText(formBody(data, styles?.body, type));
  if (isBytes(data)) return { content: bytesOf(data, "body"), type };
  if (isRecord(data) && "base64" in data) throw unsent("Cannot render body: bytes are { base64 }, with no other field");
  return asText(stringifyJson(data));
}

/** An optional body is sent whole or not at all. */
function isLeftOut(data: unknown, requires: readonly string[]): boolean {
  if (!isRecord(data)) return false;
  const given = Object.keys(data);
  const missing = requires.filter((name) => !given.includes(name));
  if (given.length === 0 || missing.length === 0) return given.length === 0;
  throw unsent(`Cannot render body: it has ${given.join(", ")}, so it also needs ${missing.join(", ")}`);
}

function fieldsOf(data: unknown): Record<string, unknown> {
  if (!isRecord(data)) throw unsent("Cannot render body: a form needs an object");
  return data;
}

function formBody(data: unknown, styles: StyleMap | undefined, type: string): string {
  return inCharsetOf(type, styledFields(fieldsOf(data), styles, "body"));
}

/** Turns the percent-encoded UTF-8 in a form into that of the form's own charset. */
function inCharsetOf(type: string, encoded: string): string {
  return encoded.replace(/(?:%[89A-F][\dA-F])+/g, (run) => {
    const bytes = Buffer.from(encodeText(decodeURIComponent(run), type, "body"));
    return bytes.toString("hex").toUpperCase().replace(/../g, "%$&");
  });
}

/** Values written into a form or into markup stay text. A lone value is the whole document. */
function textBody(pieces: readonly Piece[], type: string): string {
  const escaped = ({ from, text }: Piece): string => {
    if (from === "catalog" || pieces.length === 1) return text;
    if (FORM.test(type)) return inCharsetOf(type, percentEncoded(text, "body"));
    return MARKUP.test(type) ? text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`) : text;
  };
  return pieces.map(escaped).join("");
}
