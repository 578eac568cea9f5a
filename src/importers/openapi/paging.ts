import { mergeEntry } from "../../catalog/checks/first-pages.js";
import type { Warnings } from "../imported.js";
import { alternativesOf, type Follow, flattened } from "../schema.js";
import { typesOf } from "../schema-keywords.js";
import { celString } from "../text.js";
import { type ApiDocument, recordOf } from "./document.js";
import type { Operation } from "./operations.js";
import type { Parameter } from "./parameters.js";
import { resultSchemaOf, successesOf } from "./responses.js";

/** The keys of `http` that read every page, as YAML, or `true` if the document does not say enough. */
export type Paging = string | true;

// Names are compared by their letters alone, in lower case.
const PAGE = /^((current)?page|page(number|num|no|index))$/;
const OFFSET = /^((page)?offset|skip|start(at|index)|firstresult)$/;
const CURSOR =
  /^((page|next|start)?cursor|(next|page|nextpage|pagination|continuation|skip)token|continue|(next)?marker|(starting|page)after)$/;
/** These are positions only beside a size. */
const LOOSE_POSITION = /^(after|before|start|first|from|since(id)?|maxid)$/;
const PAGE_SIZE = /^(perpage|page(size|len|limit))$/;
const SIZE = /^(limit|count|size|top|max(results)?)$/;
const NEXT_URL = /^(odata)?next(page|records)?(url|uri|link)$/;
const NEXT_CURSOR = /^(next(page)?(cursor|token|marker)|endcursor|continuationtoken|continue)$/;
const LOOSE_CURSOR = /^(next|cursor|after|(page|pagination)token|marker)$/;
const HAS_MORE = /^(has(more|next)(page)?|istruncated)$/;
const ENVELOPE =
  /^(data|results?|response|embedded|(response)?meta(data)?|links|pag(es?|ing|ination|einfo)|cursors?|next)$/;
const USUAL_LIST = /^(data|items|results|values?|records|entries|content)$/;
const NOT_THE_LIST = /^(errors|warnings|messages|links|included)$/;
const MAX_NAMED_READS = 10;

interface Field {
  name: string;
  /** As CEL. */
  path: string;
  isList: boolean;
  isText: boolean;
}

/** How a read's document says that it is paged. */
export function pagingOf(
  operation: Operation,
  parameters: readonly Parameter[],
  document: ApiDocument,
): Paging | undefined {
  const schema = resultSchemaOf(operation, document);
  const shapes = alternativesOf(schema, document.follow);
  const isList = shapes.some((shape) => typesOf(shape).includes("array") || shape.items !== undefined);
  const fields = isList ? [] : envelopeOf(schema, "result", 3, document.follow);
  const lists = fields.filter((field) => field.isList);
  const isRecord = fields.some(({ path }) => path === "result.id");
  if (fields.length > 0 && lists.length === 0) return undefined;

  const list = theList(lists);
  const query = parameters.filter(({ place }) => place === "query");
  const next = nextOf(operation, query, isRecord ? [] : fields, list, document);
  if (next === undefined) return hintsAtPages(query, isRecord ? [] : fields, document) || undefined;
  if (lists.length > 0 && list === undefined) return true;
  return `next: ${next}${list === undefined ? "" : `, items: ${yamlText(list.path)}`}`;
}

function nextOf(
  operation: Operation,
  query: readonly Parameter[],
  fields: readonly Field[],
  list: Field | undefined,
  document: ApiDocument,
): string | undefined {
  const headers = successesOf(operation, document).flatMap((response) => Object.keys(recordOf(response.headers)));
  if (headers.some((name) => name.toLowerCase() === "link") && (fields.length === 0 || list !== undefined))
    return "link";

  const texts = fields.filter(({ isText }) => isText);
  const url = named(texts, NEXT_URL) ?? texts.find(({ path }) => /(links|pages)\.next$|\.next\.(href|url)$/.test(path));
  if (url !== undefined) return yamlText(url.path);

  const cursor = named(query, CURSOR) ?? named(query, /^after$/);
  const token = named(texts, NEXT_CURSOR) ?? named(texts, LOOSE_CURSOR);
  const more = named(fields, HAS_MORE);
  const isUrl = token?.name === "next";
  const lastId =
    cursor?.name === "starting_after" && more && list ? `${list.path}[size(${list.path}) - 1].id` : undefined;
  const value = isUrl ? lastId : (token?.path ?? lastId);
  if (cursor !== undefined && value !== undefined) {
    return `{ cursor: ${yamlText(more ? `${more.path} ? ${value} : null` : value)}, param: ${yamlText(cursor.name)} }`;
  }

  const counters = query.filter(({ schema }) => !typesOf(flattened(schema, document.follow)).includes("object"));
  const page = named(counters, PAGE);
  if (page !== undefined) {
    // Some services call their cursor `page`.
    const pointer = named(texts, /^nextpage$/);
    if (pointer && typesOf(flattened(page.schema, document.follow)).includes("string")) {
      return `{ cursor: ${yamlText(pointer.path)}, param: ${yamlText(page.name)} }`;
    }
    const first = firstPageOf(page, document);
    return first === undefined ? undefined : `{ page: ${yamlText(page.name)}${first === 0 ? ", start: 0" : ""} }`;
  }
  const offset = named(counters, OFFSET);
  if (offset !== undefined && isNumeric(offset, document)) {
    const { default: first, minimum } = flattened(offset.schema, document.follow);
    return `{ offset: ${yamlText(offset.name)}${(first ?? minimum) === 1 ? ", start: 1" : ""} }`;
  }
  return isUrl && cursor === undefined ? yamlText(token.path) : undefined;
}

function hintsAtPages(query: readonly Parameter[], fields: readonly Field[], { follow }: ApiDocument): boolean {
  const untimed = query.filter(({ schema }) => !/^date/.test(String(flattened(schema, follow).format)));
  const hasParameter = [PAGE, OFFSET, CURSOR, PAGE_SIZE].some((pattern) => named(query, pattern));
  const hasField = [HAS_MORE, NEXT_CURSOR].some((pattern) => named(fields, pattern));
  const isDescribed = query.some(({ description }) => /\bpag(ing|inat)/i.test(String(description)));
  const hasWindow = named(query, SIZE) !== undefined && named(untimed, LOOSE_POSITION) !== undefined;
  return hasParameter || hasField || isDescribed || hasWindow;
}

function isNumeric({ schema }: Parameter, { follow }: ApiDocument): boolean {
  return !alternativesOf(schema, follow)
    .flatMap(typesOf)
    .some((type) => type === "string" || type === "boolean");
}

/** Undefined where the description speaks of a zero that may be the first page: a wrong start would skip it. */
function firstPageOf({ schema, description }: Parameter, { follow }: ApiDocument): 0 | 1 | undefined {
  const flat = flattened(schema, follow);
  const [stated, text] = [String(flat.default ?? flat.minimum), String(description ?? flat.description)];
  const saysZero = /\b(zero|0)[- ](based|indexed)|\b((start|begin)\w* (at|from|with)|first page is) (zero|0)\b/i;
  if (stated === "0" || saysZero.test(text)) return 0;
  return stated === "1" || !/\b(zero|0)\b/i.test(text) ? 1 : undefined;
}

/** A reply's fields, and those of the objects in which replies describe themselves. */
function envelopeOf(schema: unknown, parent: string, levels: number, follow: Follow): Field[] {
  const properties = new Map(alternativesOf(schema, follow).flatMap((shape) => [...shape.properties]));
  return [...properties].flatMap(([name, property]) => {
    const path = /^(?!in$)[a-z_]\w*$/i.test(name) ? `${parent}.${name}` : `${parent}[${celString(name)}]`;
    const types = alternativesOf(property, follow).flatMap((shape) => (shape.items ? ["array"] : typesOf(shape)));
    const inner = levels > 1 && ENVELOPE.test(lettersOf(name)) ? envelopeOf(property, path, levels - 1, follow) : [];
    return [{ name, path, isList: types.includes("array"), isText: types.includes("string") }, ...inner];
  });
}

function theList(lists: readonly Field[]): Field | undefined {
  const likely = lists.length === 1 ? lists : lists.filter(({ name }) => !NOT_THE_LIST.test(lettersOf(name)));
  return likely.length === 1 ? likely[0] : named(likely, USUAL_LIST);
}

function named<Named extends { name: string }>(all: readonly Named[], pattern: RegExp): Named | undefined {
  return all.find(({ name }) => pattern.test(lettersOf(name)));
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, "");
}

function yamlText(text: string): string {
  return /^[a-z_][\w.]*$/i.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
}

/** A warning for each of a few paged reads, by id, or one for them all. */
export function warnOfPaging(reads: readonly (readonly [id: string, paging: Paging])[], warnings: Warnings): void {
  for (const [id, paging] of reads.length > MAX_NAMED_READS ? reads.slice(0, 1) : reads) {
    const others =
      reads.length > MAX_NAMED_READS ? ` So do ${reads.length - 1} others: see the comment above each.` : "";
    warnings.add(
      "FIRST_PAGE_ONLY",
      `${id}: it reads one page until it is given a \`next\`.${others}`,
      mergeEntry(id, paging),
    );
  }
}
