import { isExactNumber } from "../../model/decimal.js";
import { sha256 } from "../../model/digest.js";
import type { HttpHandler, HttpPaging } from "../../model/handler.js";
import { compileExpression, type Evaluation } from "../../policy/expression.js";
import { textOf } from "../../policy/template.js";
import type { Attempt } from "../attempt.js";
import { CallError, unsent, unusable } from "../call-error.js";
import type { Conversation, Page } from "./conversation.js";
import { nextLink } from "./headers.js";
import { entriesIn, saysThereIsMore, statesMore } from "./more-pages.js";
import { isSuccess } from "./reply.js";
import type { HttpRequest } from "./transport.js";
import { hasFields, withParameter } from "./url.js";

const DEFAULT_MAX_PAGES = 1000;

/** Gathers the items of every page, or fails: a list is never returned cut short. */
export class Pager {
  constructor(
    private readonly handler: HttpHandler,
    private readonly attempt: Attempt,
    private readonly conversation: Conversation,
  ) {}

  async collect(first: HttpRequest): Promise<unknown[]> {
    const { next, maxPages = DEFAULT_MAX_PAGES } = this.handler;
    const paging = next || undefined;
    if (this.attempt.call.write && (paging?.by === "cursor" || paging?.by === "page")) {
      throw unsent("A write cannot be paged by cursor or number, which would send it again for each page");
    }
    const items: unknown[] = [];
    const seen = new Set<string>();
    let entries = 0;
    let more = false;
    let offset = 0;
    let request: HttpRequest | undefined = paging?.by === "page" ? withPage(first, paging.param, paging.start) : first;

    for (let count = 1; request !== undefined; count++) {
      if (!addNew(seen, `${request.method} ${request.url.href}`)) {
        throw unusable(`Page ${count - 1} repeats an earlier ${paging?.by === "cursor" ? "cursor" : "URL"}`);
      }
      const page: Page | undefined = await this.#fetch(request, paging?.by === "page" && count > 1 && !more);
      if (page === undefined) break;
      this.attempt.response = page.response;
      // A status such as 404 that `ok` accepts has no list in it.
      if (!isSuccess(page.response.status)) break;

      const found = this.#itemsOf(page, count);
      if (paging !== undefined && found.length === 0 && reportsFailure(page.result)) {
        throw unusable(`Page ${count} is empty, and reports an error`);
      }
      const goesOn = statesMore(page) === true;
      const onPage = entriesIn(page.result) ?? found.length;
      more = saysThereIsMore(page, { pages: count - 1, entries });
      entries += onPage;
      // `items` may filter out all of a page that is not the last.
      const isFilteredOut = onPage > 0 && (more || Array.isArray(page.result));
      if (paging?.by === "page" && found.length === 0 && !isFilteredOut && !goesOn) break;
      if (paging?.by === "page" && !addNew(seen, sha256(page.content))) {
        throw unusable(`Page ${count} repeats an earlier page; does the server know the parameter ${paging.param}?`);
      }
      for (const item of found) items.push(item);
      // An offset counts the server's entries, of which a function in `items` may keep only some.
      offset += this.handler.items?.includes("(") ? onPage : found.length;
      request = paging && this.#nextRequest(paging, request, page, count, offset);
      // A `next` that finds nothing on a page which says that there is more looks in the wrong place.
      const mayGoOn = more || (next === undefined && this.handler.paged !== undefined);
      const isLost = (goesOn && request === undefined) || (mayGoOn && count === 1 && this.#findsNothing(paging, page));
      this.attempt.hasMore = isLost && next !== false;
      // Numbered pages end with an empty one, which does not count.
      const pagesKnown = paging?.by === "page" || request === undefined ? count : count + 1;
      if (pagesKnown > maxPages) throw unusable(`There are more than ${maxPages} pages (maxPages)`);
    }
    return items;
  }

  /** Undefined past the last page, which Django REST framework answers with 404, and WordPress with a 400 of its own. */
  async #fetch(request: HttpRequest, mayBePastTheEnd: boolean): Promise<Page | undefined> {
    try {
      return await this.conversation.fetch(request);
    } catch (error) {
      if (!mayBePastTheEnd || !(error instanceof CallError)) throw error;
      const { status, message } = error.failure;
      if (status === 404 || (status === 400 && message.includes("_invalid_page_number"))) return undefined;
      throw error;
    }
  }

  #findsNothing(paging: HttpPaging | undefined, page: Page): boolean {
    if (paging === undefined) return true;
    if (paging.by === "page") return false;
    if (paging.by === "link") return nextLink(page.link) === undefined;
    return !this.#evaluate(paging.by === "url" ? paging.url : paging.cursor, page).known;
  }

  #itemsOf(page: Page, count: number): unknown[] {
    const { items } = this.handler;
    if (page.response.status === 204 || this.#hasNoFields(page)) return [];
    if (items === undefined) {
      if (Array.isArray(page.result)) return page.result;
      if (this.#isEmptyList(page.result, page)) return [];
      throw unusable(`Page ${count} is not a list; name its list with \`items\``);
    }
    const evaluation = this.#evaluate(items, page);
    if (evaluation.known && Array.isArray(evaluation.value)) return evaluation.value;
    if (evaluation.known && this.#isEmptyList(evaluation.value, page)) return [];
    throw unusable(`\`items\` is not a list on page ${count}${evaluation.known ? "" : `: ${evaluation.reason}`}`);
  }

  /** Google's services leave an empty list out of a page, as they do its cursor. */
  #hasNoFields({ result }: Page): boolean {
    const { next } = this.handler;
    return next !== false && next?.by === "cursor" && hasFields(result) && Object.keys(result).length === 0;
  }

  /** Servers written in Go, such as Gitea, give the empty page that ends a list as null. */
  #isEmptyList(list: unknown, page: Page): boolean {
    const { next } = this.handler;
    const isNumbered = next !== false && next?.by === "page";
    return isNumbered && list === null && page.content.length > 0 && !saysThereIsMore(page);
  }

  #nextRequest(
    paging: HttpPaging,
    request: HttpRequest,
    page: Page,
    count: number,
    offset: number,
  ): HttpRequest | undefined {
    if (paging.by === "page") return withPage(request, paging.param, paging.start + (paging.offset ? offset : count));
    if (paging.by === "cursor") {
      const cursor = this.#pointer(paging.cursor, page, count);
      return cursor === undefined ? undefined : withPage(request, paging.param, cursor);
    }
    const target = paging.by === "link" ? nextLink(page.link) : this.#pointer(paging.url, page, count);
    return target === undefined ? undefined : this.conversation.getOf(request, target, page.url);
  }

  /** The next page's cursor or URL, or undefined on the last page. */
  #pointer(source: string, page: Page, count: number): string | undefined {
    const evaluation = this.#evaluate(source, page);
    if (!evaluation.known) {
      if (evaluation.absent) return undefined;
      throw unusable(`Cannot evaluate \`next\` on page ${count}: ${evaluation.reason}`);
    }
    const { value } = evaluation;
    if (value === undefined || value === null || value === "" || value === false) return undefined;
    if (typeof value === "string" || isExactNumber(value)) return textOf(value);
    throw unusable(`\`next\` is neither text nor a number on page ${count}`);
  }

  #evaluate(source: string, { result, response }: Page): Evaluation {
    return compileExpression(source).evaluate({ ...this.attempt.scope(), result, response });
  }
}

/** Slack and GraphQL services fail with status 200, and that must not pass for the end of a list. */
function reportsFailure(result: unknown): boolean {
  if (!hasFields(result)) return false;
  const { ok, success, error, errors } = result;
  const isStated = (value: unknown): boolean => Object.keys(value ?? {}).length > 0;
  return ok === false || success === false || isStated(error) || isStated(errors);
}

function withPage(request: HttpRequest, parameter: string, value: string | number): HttpRequest {
  return { ...request, url: withParameter(request.url, parameter, value) };
}

function addNew(seen: Set<string>, key: string): boolean {
  return seen.size < seen.add(key).size;
}
