import type { HttpHandler } from "../../model/handler.js";
import type { StyleMap } from "../../model/http-style.js";
import type { Service } from "../../model/service.js";
import { holdsCredentials } from "../../model/url.js";
import type { Attempt } from "../attempt.js";
import type { Piece, Renderer } from "../render.js";
import { percentDecoded } from "../scrub.js";
import { bodyOf } from "./body.js";
import { ifMatch, keepingTagsIntact } from "./etag.js";
import { basicAuthorization, checkedHeaders, PLAIN_HEADERS } from "./headers.js";
import { cookieHeader, styledFields, styledHeaders, styledPieces } from "./styles.js";
import type { HttpRequest } from "./transport.js";
import { buildUrl, joinPath, withQuery } from "./url.js";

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
    ...keepingTagsIntact(attempt),
    // A dry run must not spend the key of the write that it rehearses.
    ...(call.write && call.mode !== "dryRun" ? { "idempotency-key": call.idempotencyKey } : {}),
    ...takeUserInfo(url, attempt),
    ...fields(service?.headers, "the service's headers"),
    ...fields(handler.headers, "headers", handler.styles?.headers),
    ...ifMatch(handler.etag, attempt, renderer),
  };
  Object.assign(headers, withCookies(handler, headers.cookie, attempt, renderer));
  const body = bodyOf(handler, headers["content-type"], attempt, renderer);
  // Where a body was left out, a server would try to read the one that the header promises.
  if (body === undefined && handler.body) delete headers["content-type"];
  if (body === undefined) return { method: handler.method, url, headers };
  return { method: handler.method, url, headers: { ...headers, "content-type": body.type }, body: body.content };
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
