import { type HttpReply, isProxyStatus } from "../../model/failure.js";
import type { HttpHandler } from "../../model/handler.js";
import type { Attempt } from "../attempt.js";
import { CallError, unusable } from "../call-error.js";
import type { Credentials } from "../services/services.js";
import { explainWeakTag } from "./etag.js";
import { PLAIN_HEADERS, visibleHeaders } from "./headers.js";
import { isStrayPage, leadsToSignIn, redirectTarget } from "./redirects.js";
import { contentOf, isSuccess, parseContent, statusError } from "./reply.js";
import { type HttpRequest, type RawReply, type Transport, tooLarge } from "./transport.js";

const DEFAULT_MAX_RESPONSE_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 5;
/** Its body has a status for each part of the request, and all of them may be failures. */
const MULTI_STATUS = 207;
const FIRST_REQUEST_ONLY = new Set(["content-type", "idempotency-key", "if-match"]);

export interface Page {
  result: unknown;
  response: HttpReply;
  /** Where it came from, after redirects. */
  url: URL;
  content: Buffer;
  /** The `Link` header, which `response` may withhold. */
  link: string | undefined;
}

/** The requests of one call: the first, its redirects and its later pages. */
export class Conversation {
  #bytesLeft: number;
  /** Once a request has been answered other than by a refusal, no later failure proves that nothing was done. */
  #answered = false;
  #pages = 0;
  #renewed = false;

  constructor(
    private readonly handler: HttpHandler,
    private readonly attempt: Attempt,
    private readonly transport: Transport,
    private readonly origin: string,
    private readonly credentials: Credentials | undefined,
  ) {
    this.#bytesLeft = handler.maxResponseBytes ?? DEFAULT_MAX_RESPONSE_BYTES;
  }

  async fetch(request: HttpRequest): Promise<Page> {
    this.#pages++;
    try {
      return await this.#follow(request);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      if (this.#pages > 1) throw error.deliveredAs("unknown", `Page ${this.#pages}`);
      throw this.#answered && this.attempt.call.write ? error.deliveredAs("unknown", "After a redirect") : error;
    }
  }

  /** A GET of a URL that the server named. Another origin gets none of the call's own headers. */
  getOf(request: HttpRequest, target: string, from: URL): HttpRequest {
    const url = URL.canParse(target, from.href) ? new URL(target, from) : undefined;
    if (url === undefined || (url.protocol !== "https:" && url.protocol !== from.protocol)) {
      throw unusable("The reply points to a URL that is invalid, not HTTP, or less secure");
    }
    url.username = "";
    url.password = "";
    const kept = Object.entries(request.headers).filter(([name]) => !FIRST_REQUEST_ONLY.has(name));
    // Having left the origin, a chain stays anonymous: another host must not steer a credentialed request.
    const trusted = url.origin === this.origin && from.origin === this.origin && request.headers !== PLAIN_HEADERS;
    const method = request.method === "HEAD" ? "HEAD" : "GET";
    return { method, url, headers: trusted ? Object.fromEntries(kept) : PLAIN_HEADERS };
  }

  async #follow(first: HttpRequest): Promise<Page> {
    let request = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await this.#sendAuthenticated(request);
      const location = redirectTarget(reply);
      if (location !== undefined) this.#refuseDetour(first, reply.status, location, request.url);
      if (this.#accepts(reply.status) && !(await this.#isPutOff(reply))) {
        const page = await this.#pageOf(reply, request.url, first);
        if (redirects === 0 || !isStrayPage(first, request.url, reply, page.content)) return page;
        throw unusable("The reply is a sign-in page or another site's, and not the answer to the request");
      }
      if (location === undefined) throw explainWeakTag(await statusError(reply), request);
      request = this.#redirected(request, reply.status, location);
      this.#answered = true;
    }
    throw unusable(`More than ${MAX_REDIRECTS} redirects`);
  }

  /** Whether `ok` lists this very status, and not only its class. */
  #names(status: number): boolean {
    return this.handler.ok?.some((entry) => Number(entry) === status) === true;
  }

  #accepts(status: number): boolean {
    if (status === MULTI_STATUS || isProxyStatus(status)) return this.#names(status);
    // A 404 on a later page is a list cut short, whatever `ok` says of the first.
    if (this.handler.ok === undefined || this.#pages > 1) return isSuccess(status);
    const statusClass = `${Math.floor(status / 100)}xx`;
    return this.#names(status) || this.handler.ok.some((entry) => String(entry).toLowerCase() === statusClass);
  }

  /** A rate limit is not the answer that `ok: [403]` or `ok: [4xx]` has in mind. */
  async #isPutOff(reply: RawReply): Promise<boolean> {
    if (reply.status === 403) return (await statusError(reply)).failure.transient;
    return (reply.status === 425 || reply.status === 429) && !this.#names(reply.status);
  }

  /** A redirect vouches for a write only if the service made it. These may be a gateway's, which kept the write back. */
  #refuseDetour(first: HttpRequest, status: number, location: string, from: URL): void {
    if (!this.attempt.call.write || !URL.canParse(location, from.href)) return;
    const to = new URL(location, from);
    if (leadsToSignIn(first.url, to)) {
      throw unusable(`HTTP ${status}: a redirect to a sign-in page does not show that the write was applied`);
    }
    if (to.origin !== this.origin && !this.#names(status)) {
      throw unusable(`HTTP ${status}: a redirect to another origin does not show that the write was applied`);
    }
  }

  #redirected(request: HttpRequest, status: number, location: string): HttpRequest {
    const next = this.getOf(request, location, request.url);
    if (this.#isTheWrite()) {
      const repeats = next.method === request.method && next.url.pathname === request.url.pathname;
      if (status === 303 && !repeats) return next;
      throw unusable(`HTTP ${status}: a write is never sent again to follow a redirect; give its final URL`);
    }
    if (status === 303 || (next.method === request.method && request.body === undefined)) return next;
    if (status >= 307 && next.url.origin === request.url.origin) return { ...request, url: next.url };
    throw unusable(`HTTP ${status}: a ${request.method} cannot follow this redirect; give its final URL`);
  }

  #isTheWrite(): boolean {
    return this.attempt.call.write && !this.#answered;
  }

  async #sendAuthenticated(request: HttpRequest): Promise<RawReply> {
    const { credentials } = this;
    if (credentials === undefined || request.headers === PLAIN_HEADERS) return this.#send(request, {});
    const reply = await this.#send(request, await credentials.headers());
    if (reply.status !== 401 || credentials.discard === undefined || this.#renewed) return reply;

    // A 401 is a plain refusal, so sending again with a new token repeats nothing.
    this.#renewed = true;
    this.attempt.sent = this.#answered;
    credentials.discard();
    return this.#send(request, await credentials.headers());
  }

  #send(request: HttpRequest, authentication: Readonly<Record<string, string>>): Promise<RawReply> {
    const { attempt } = this;
    return this.transport.send(
      { ...request, headers: { ...request.headers, ...authentication } },
      {
        signal: attempt.signal,
        maxBytes: this.#bytesLeft,
        newConnection: this.#isTheWrite(),
        onSend: () => attempt.markSent(),
      },
    );
  }

  async #pageOf(reply: RawReply, url: URL, asked: HttpRequest): Promise<Page> {
    const content = await contentOf(reply, this.#bytesLeft);
    this.#bytesLeft -= content.length;
    if (this.#bytesLeft < 0) throw tooLarge();
    const result = parseContent(content, reply, asked);
    this.#answered = true;
    const response = { status: reply.status, headers: visibleHeaders(reply.headers, this.attempt) };
    return { result, response, url, content, link: reply.headers.link };
  }
}
