import { z } from "zod";
import type { HttpHandler, HttpPaging } from "../../../model/handler.js";
import { HTTP_METHODS, HTTP_STYLES } from "../../../model/http-style.js";
import { CALL_VARIABLES, expressionAt, REPLY_VARIABLES, type Snippet, templatesAt } from "../../snippet.js";
import {
  choice,
  complain,
  count,
  data,
  flag,
  mapOf,
  object,
  oneOrMany,
  positiveCount,
  scalarText,
  text,
} from "../primitives.js";
import type { HandlerKind } from "./kind.js";

export const headers = mapOf(scalarText).superRefine((map, context) => {
  for (const name of Object.keys(map)) {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name)) continue;
    complain(context, "is not a header name", { hint: "Use letters, digits and hyphens.", path: [name] });
  }
});

/** An address in full, or a template that supplies its own base. */
export const address = text.superRefine((url, context) => {
  if (/^(https?:\/\/|\$\{)/i.test(url)) return;
  complain(context, "must start with http://, https:// or ${env.NAME}", {
    hint: 'For example: "${env.API_URL}/permits"',
  });
});

const status = z.union([z.number(), z.string()]).transform((value, context) => {
  if (/^[1-5]\d\d$/.test(String(value))) return Number(value);
  if (/^[1-5]xx$/i.test(String(value))) return String(value).toLowerCase();
  return complain(context, "must be a status or a class of them", { hint: "For example: [2xx, 404]" });
});

const pagingFields = object({
  cursor: text.describe("An expression for the next page's cursor. Empty or absent ends the list.").optional(),
  param: text.describe("The query parameter that carries the cursor.").optional(),
  page: text.describe("The query parameter that counts pages, until one is empty.").optional(),
  offset: text.describe("The query parameter that counts entries, until a page is empty.").optional(),
  start: count.describe("The first page's number, by default 1, or the first offset, by default 0.").optional(),
});

const paging = z.union([
  z.literal(false),
  text.transform((url): HttpPaging => (url.toLowerCase() === "link" ? { by: "link" } : { by: "url", url })),
  pagingFields.transform(({ cursor, param, page, offset, start }, context): HttpPaging => {
    if (cursor && param && !page && !offset && start === undefined) return { by: "cursor", cursor, param };
    if (page && !offset && !cursor && !param) return { by: "page", param: page, start: start ?? 1 };
    if (offset && !page && !cursor && !param) return { by: "page", param: offset, start: start ?? 0, offset: true };
    return complain(context, "must be either { cursor, param } or { page, start } or { offset, start }", {
      hint: "For example: { cursor: result.next, param: after }",
    });
  }),
]);

const styleMap = mapOf(
  object({
    style: choice(HTTP_STYLES),
    explode: flag.optional(),
    allowReserved: flag.optional(),
    name: text.optional(),
  }),
);
const styles = object({
  path: styleMap,
  query: styleMap,
  headers: styleMap,
  cookies: styleMap,
  body: styleMap,
}).partial();

const fields = object({
  method: choice(HTTP_METHODS).describe("Default GET.").optional(),
  url: address.describe("A template. Values are percent-encoded; a leading ${env.NAME} is the base.").optional(),
  service: text.describe("The id of a service, in place of `url`.").optional(),
  path: z.string().describe("A template, added to the service's URL.").optional(),
  query: mapOf(data).describe("Query parameters. Strings are templates; absent values are left out.").optional(),
  headers: headers.describe("Header templates.").optional(),
  cookies: mapOf(scalarText).describe("Cookie templates.").optional(),
  styles: styles.describe("How lists and objects are written, by field; under `path`, by fact.").optional(),
  body: data.describe("Sent as JSON. Strings are templates. Default for POST, PUT and PATCH: the input.").optional(),
  optionalBody: object({ requires: oneOrMany(text) })
    .describe("No body is sent if none of its fields has a value. Otherwise those in `requires` must have one.")
    .optional(),
  ok: oneOrMany(status).describe("The statuses that succeed, such as [2xx, 404].").optional(),
  etag: text.describe("A template, sent as If-Match.").optional(),
  next: paging
    .describe(
      "The next page: `link`, an expression for its URL, a cursor or a page number. `false`: one page is meant.",
    )
    .optional(),
  paged: z
    .union([z.literal(true), text])
    .describe("It is paged, so `each` and guards need a `next`. An import gives the keys that it suggests.")
    .optional(),
  items: text.describe("An expression for one page's list. The result is every page's items.").optional(),
  maxPages: positiveCount.describe("The call fails if there are more pages than this.").optional(),
  maxResponseBytes: positiveCount.describe("The call fails if a response is larger than this.").optional(),
});

function load(given: z.output<typeof fields>, context: z.RefinementCtx): HttpHandler {
  const method = given.method ?? "GET";
  if ((given.url === undefined) === (given.service === undefined)) {
    complain(context, "needs either `url` or `service`", { hint: "Give `url`, or `service` and `path`." });
  }
  if (given.path !== undefined && given.service === undefined) {
    complain(context, "goes only with `service`", { hint: "Make it part of `url`.", path: ["path"] });
  }
  if (given.body !== undefined && (method === "GET" || method === "HEAD")) {
    complain(context, `cannot be sent with ${method}`, { hint: "Set `method: POST`, or use `query`.", path: ["body"] });
  }
  if (given.ok?.length === 0) complain(context, "must not be empty", { hint: "For example: [2xx, 404]", path: ["ok"] });
  return { kind: "http", ...given, method };
}

function snippets(handler: HttpHandler): Snippet[] {
  const { url, path, query, headers, cookies, body, etag, items } = handler;
  const next = handler.next || undefined;
  return [
    ...templatesAt({ url, path, query, headers, cookies, body, etag }, [], CALL_VARIABLES),
    ...expressionAt(items, ["items"], REPLY_VARIABLES),
    ...expressionAt(next?.by === "url" ? next.url : undefined, ["next"], REPLY_VARIABLES),
    ...expressionAt(next?.by === "cursor" ? next.cursor : undefined, ["next", "cursor"], REPLY_VARIABLES),
  ];
}

export const http = {
  schema: fields.transform(load).describe("An HTTP request. The result is the parsed body."),
  writes: ({ method }) => (method === "GET" || method === "HEAD" ? "if declared" : "by default"),
  snippets,
} satisfies HandlerKind<HttpHandler>;
