import type { Page } from "./conversation.js";
import { nextLink } from "./headers.js";
import { hasFields } from "./url.js";

// Names of fields and headers are compared by their letters alone, in lower case.
const MORE =
  /^x?(has(more|next)(pages?|items|results)?|more(records|results|available|itemsincollection)?|istruncated)$/;
const LAST = /^(islast|(is)?lastpage)$/;
const POINTER =
  /^x?((odata)?next(page|records)?(token|cursor|url|uri|link)|next(page|offset|marker)|(ms)?continuation(token)?|lastevaluatedkey)$/;
/** These point to a page only beside a list. */
const LOOSE_POINTER = /^(next|continue)$/;
/** And these only if they are opaque: a number is the position of this very page. */
const TOKEN = /^(cursor|offset)$/;
/** `Content-Range: 0-24/319`, with any unit but bytes. */
const RANGE = /^(?!bytes)\D*\d+-(\d+)\/(\d+)$/;
const TOTAL = /^(x(wp)?total|x?(pagination)?total(count|size|items|results|entries|elements|records)|odatacount)$/;
const PAGE_COUNT = /^x?((wp)?totalpages|pagecount|lastpage)$/;
const PAGE_NUMBER = /^x?((current)?page|pagenumber)$/;
/** Only beside one of these is `total` or `count` the length of a list, and not the sum of an order. */
const POSITION = /^((current)?page|perpage|pagesize|offset|limit|skip|startat|maxresults)$/;
/** Where a reply describes itself. A list elsewhere, such as an invoice's lines, is only part of a record. */
const ENVELOPE =
  /^(d|(additional)?data|hits|result|response|embedded|(response)?meta(data)?|links|pag(es?|ing|ination)|cursors?|(result)?info)$/;
const MAX_DEPTH = 6;

type Field = readonly [name: string, value: unknown];

/** What a reply says of itself. An MCP tool's has only a result. */
type Reply = Pick<Page, "result"> & Partial<Pick<Page, "response" | "link">>;

function fieldsOf({ result, response }: Reply): (pattern: RegExp) => unknown[] {
  const headers = Object.entries(response?.headers ?? {}).map(([name, value]): Field => [lettersOf(name), value]);
  const fields = [...envelopeOf(result), ...headers];
  return (pattern) => fields.filter(([name]) => pattern.test(name)).map(([, value]) => value);
}

/** What a link or a flag says outright. Either outranks a total, which may be stale, and a cursor, which a last page may have too. */
export function statesMore(reply: Reply, named = fieldsOf(reply)): boolean | undefined {
  const says = (pattern: RegExp, flag: boolean): boolean =>
    named(pattern).some((value) => value === flag || value === String(flag));
  if (nextLink(reply.link) !== undefined || says(MORE, true) || says(LAST, false)) return true;
  return says(MORE, false) || says(LAST, true) ? false : undefined;
}

/** Whether a reply says that its list goes on. `earlier` counts the pages before it, and their entries. */
export function saysThereIsMore(reply: Reply, earlier = { pages: 0, entries: 0 }): boolean {
  const named = fieldsOf(reply);
  const stated = statesMore(reply, named);
  if (stated !== undefined) return stated;

  const entries = entriesIn(reply.result);
  const pointers = [...named(POINTER), ...(entries === undefined ? [] : named(LOOSE_POINTER))];
  if (pointers.length > 0) return pointers.some(pointsOn);
  if (entries === undefined) return false;
  const links = named(/^links?$/).flat();
  if (links.some(isNextRelation) || named(TOKEN).some(isOpaque)) return true;
  const [, last, length] = RANGE.exec(String(named(/^contentrange$/)[0])) ?? [];
  if (Number(last) + 1 < Number(length)) return true;

  const numbers = (pattern: RegExp): number[] =>
    named(pattern).map((each) => (typeof each === "object" ? 0 : Number(each)));
  const totals = [...numbers(TOTAL), ...(named(POSITION).length > 0 ? numbers(/^(total|count)$/) : [])];
  // Elasticsearch counts in `total.value`.
  for (const total of named(/^total$/)) if (hasFields(total) && "relation" in total) totals.push(Number(total.value));
  const pageNumber = Math.max(earlier.pages + 1, numbers(PAGE_NUMBER)[0] || 0);
  return (
    totals.some((total) => total > earlier.entries + entries) || numbers(PAGE_COUNT).some((last) => last > pageNumber)
  );
}

/** The length of the reply's longest list, if it has one. */
export function entriesIn(result: unknown): number | undefined {
  const lists = [result, ...envelopeOf(result).map(([name, value]) => name !== "links" && value)].filter(Array.isArray);
  return lists.length === 0 ? undefined : lists.reduce((longest, list) => Math.max(longest, list.length), 0);
}

/** The fields of a reply's envelope, and of any GraphQL `pageInfo`. What has an `id` is a record, and its lists are its own. */
function envelopeOf(value: unknown, inEnvelope = true, depth = 0): Field[] {
  if (!hasFields(value) || depth > MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([key, field]): Field[] => {
    const name = lettersOf(key);
    const inner = envelopeOf(field, name === "pageinfo" || (inEnvelope && ENVELOPE.test(name)), depth + 1);
    return inEnvelope && !(Array.isArray(field) && isOneRecord(value)) ? [[name, field], ...inner] : inner;
  });
}

/** FHIR gives a page an id too. */
function isOneRecord(value: Record<string, unknown>): boolean {
  return "id" in value && value.resourceType !== "Bundle";
}

function isOpaque(value: unknown): boolean {
  return typeof value === "string" && /[a-z]/i.test(value);
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, "");
}

function pointsOn(value: unknown): boolean {
  return hasFields(value) || Array.isArray(value)
    ? Object.values(value).some(Boolean)
    : Boolean(value) && value !== "0";
}

function isNextRelation(link: unknown): boolean {
  return hasFields(link) && (link.rel ?? link.relation) === "next";
}
