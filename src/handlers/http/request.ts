import { isRecord } from "../../model/facts.js";
import type { HttpHandler } from "../../model/handler.js";
import type { StyleMap } from "../../model/http-style.js";
import { stringifyJson } from "../../model/json.js";
import type { Service } from "../../model/service.js";
import { holdsCredentials } from "../../model/url.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import type { Piece, Renderer } from "../render.js";
import { percentDecoded } from "../scrub.js";
import { basicAuthorization, checkedHeaders, PLAIN_HEADERS } from "./headers.js";
import { multipartBody } from "./multipart.js";
import { cookieHeader, styledFields, styledHeaders, styledPieces } from "./styles.js";
import { BODY_METHODS, type HttpRequest } from "./transport.js";
import { buildUrl, joinPath, percentEncoded, withQuery } from "./url.js";

const FORM = /^application\/x-www-form-urlencoded/i;
const MULTIPART_FORM = /^multipart\/form-data/i;
const MARKUP = /^[^;]*[/+](xml|html)\s*(;|$)/i;
export const JSON_TYPE = /^[^;]*[/+]json\s*(;|$)/i;

/** The first request of a call, without its service's authentication. */
export function buildRequest(
  handler: HttpHandler,
  service: Service | undefined,
  attempt: Attempt,
  renderer: Renderer,
): HttpRequest {
  const { call } = attempt;
  const url = targetOf(handler, service, attempt, renderer);
  const fields = (data: unknown, where: string, styles?: StyleMap): Record<string, string> =>
    checkedHeaders(styledHeaders(renderer.data(data ?? {}, where) as Record<string, unknown>, styles), attempt);
  const headers: Record<string, string> = {
    ...PLAIN_HEADERS,
    // A dry run must not spend the key of the write that it rehearses.
    ...(call.write && call.mode !== "dryRun" ? { "idempotency-key": call.idempotencyKey } : {}),
    ...takeUserInfo(url, attempt),
    ...fields(service?.headers, "the service's headers"),
    ...fields(handler.headers, "headers", handler.styles?.headers),
    ...ifMatch(handler.etag, attempt, renderer),
  };
  Object.assign(headers, withCookies(handler, headers.cookie, attempt, renderer));
  const body = bodyOf(handler, headers["content-type"], attempt, renderer);
  if (body === undefined) return { method: handler.method, url, headers };
  if (typeof body !== "string") {
    return { method: handler.method, url, headers: { ...headers, "content-type": body.contentType }, body: body.body };
  }
  headers["content-type"] ??= "application/json";
  return { method: handler.method, url, headers, body: Buffer.from(body) };
}

function targetOf(handler: HttpHandler, service: Service | undefined, attempt: Attempt, renderer: Renderer): URL {
  const piecesOf = (template: string, where: string): Piece[] =>
    styledPieces(template, renderer.pieces(template, where), handler.styles?.path);
  let url: URL;
  if (service === undefined) {
    url = buildUrl(piecesOf(handler.url ?? "", "url"), "url");
  } else {
    const where = `the url of the service ${service.id}`;
    url = joinPath(buildUrl(renderer.pieces(service.url, where), where), piecesOf(handler.path ?? "", "path"));
  }
  if (handler.query === undefined) return url;
  // A mistyped field would silently drop a filter, and widen what a write touches.
  const query = renderer.data(handler.query, "query", attempt.call.write ? "optional" : "absent");
  return withQuery(url, styledFields(query as Record<string, unknown>, handler.styles?.query, "query"));
}

/** Moves `user:password@` out of the URL, so that it follows the same rules as any other credential. */
function takeUserInfo(url: URL, attempt: Attempt): Record<string, string> {
  if (!holdsCredentials(url)) return {};
  const password = percentDecoded(url.password);
  const authorization = basicAuthorization(percentDecoded(url.username), password);
  attempt.noteCredential(password);
  url.username = "";
  url.password = "";
  return checkedHeaders({ authorization }, attempt);
}

function withCookies(
  { cookies, styles }: HttpHandler,
  earlier: string | undefined,
  attempt: Attempt,
  renderer: Renderer,
): Record<string, string> {
  if (cookies === undefined) return {};
  const own = cookieHeader(renderer.data(cookies, "cookies") as Record<string, unknown>, styles?.cookies);
  const { cookie } = checkedHeaders({ cookie: own }, attempt);
  if (cookie === undefined) return {};
  return { cookie: earlier === undefined ? cookie : `${earlier}; ${cookie}` };
}

function ifMatch(template: string | undefined, attempt: Attempt, renderer: Renderer): Record<string, string> {
  const etag = renderer.data(template, "etag");
  if (etag === null || etag === "") throw unsent("Cannot render etag: it is empty, so nothing would be checked");
  return checkedHeaders({ "if-match": etag }, attempt);
}

function bodyOf(
  { body, method, styles }: HttpHandler,
  contentType: string | undefined,
  attempt: Attempt,
  renderer: Renderer,
): string | ReturnType<typeof multipartBody> | undefined {
  if (body === null || (body === undefined && !BODY_METHODS.has(method))) return undefined;
  const type = contentType ?? "application/json";
  const isMultipart = MULTIPART_FORM.test(type);
  if (!isMultipart && /^multipart\//i.test(type)) throw unsent("Of multipart bodies, only form-data is supported");

  const data = body === undefined ? attempt.input : renderer.data(body, "body");
  if (data === undefined) return undefined;
  if (JSON_TYPE.test(type)) return stringifyJson(data);
  if (!isMultipart && typeof body === "string" && typeof data === "string")
    return textBody(renderer.pieces(body, "body"), type);
  if (!isMultipart && !FORM.test(type)) return stringifyJson(data);
  if (!isRecord(data)) throw unsent("Cannot render body: a form needs an object");
  return isMultipart ? multipartBody(data, styles?.body) : styledFields(data, styles?.body, "body");
}

/** Values written into a form or into markup stay text. A lone value is the whole document. */
function textBody(pieces: readonly Piece[], type: string): string {
  const escaped = ({ from, text }: Piece): string => {
    if (from === "catalog" || pieces.length === 1) return text;
    if (FORM.test(type)) return percentEncoded(text, "body");
    return MARKUP.test(type) ? text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`) : text;
  };
  return pieces.map(escaped).join("");
}
