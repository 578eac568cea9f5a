import { isRecord } from "../../model/facts.js";
import { parseJsonOrText } from "../../model/json.js";
import { CallError, unusable } from "../call-error.js";
import { basicAuthorization, PLAIN_HEADERS } from "../http/headers.js";
import { contentOf, isSuccess, statusError, textIn } from "../http/reply.js";
import type { RawReply, Transport } from "../http/transport.js";
import { encodeFields, percentEncoded } from "../http/url.js";
import { MAX_TIMER_MS } from "../pending-call.js";

const MAX_TOKEN_REPLY_BYTES = 256 * 1024;
const RENEW_EARLY_MS = 30_000;

export interface OAuthClient {
  tokenUrl: URL;
  id: string;
  secret: string;
  scope?: string;
  audience?: string;
}

export interface Token {
  readonly value: string;
  /** In epoch milliseconds. */
  renewAt: number;
}

/** OAuth 2 client-credentials tokens, held in memory for each tenant. Calls that need one together share a request. */
export class TokenCache {
  readonly #tokens = new Map<string, Token>();
  readonly #requests = new Map<string, { token: Promise<Token>; controller: AbortController }>();

  constructor(private readonly transport: Transport) {}

  async get(tenant: string, client: OAuthClient, timeoutMs: number): Promise<Token> {
    const key = JSON.stringify([tenant, client]);
    const held = this.#tokens.get(key);
    if (held !== undefined && Date.now() < held.renewAt) return held;

    let request = this.#requests.get(key);
    if (request === undefined) {
      // It has a signal of its own, so that cancelling one call does not fail the others that wait for it.
      const controller = new AbortController();
      request = { controller, token: this.#renew(key, client, controller, timeoutMs) };
      this.#requests.set(key, request);
    }
    return request.token;
  }

  close(): void {
    for (const { controller } of this.#requests.values()) controller.abort();
    this.#tokens.clear();
  }

  async #renew(key: string, client: OAuthClient, controller: AbortController, timeoutMs: number): Promise<Token> {
    const timer = setTimeout(() => controller.abort(), Math.min(timeoutMs, MAX_TIMER_MS));
    try {
      const token = await this.#fetch(client, controller.signal);
      this.#tokens.set(key, token);
      return token;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
      throw new CallError({ class: "TIMEOUT", message: "Its request timed out", delivery: "unsent", transient: true });
    } finally {
      clearTimeout(timer);
      this.#requests.delete(key);
    }
  }

  async #fetch(client: OAuthClient, signal: AbortSignal): Promise<Token> {
    const askedAt = Date.now();
    let reply = await this.#post(client, { authorization: clientAuthorization(client) }, {}, signal);
    if (await isRejection(reply)) {
      // Every server should take Basic authentication, but some only read the form.
      reply = await this.#post(client, {}, { client_id: client.id, client_secret: client.secret }, signal);
    }
    if (isSuccess(reply.status)) return tokenOf(textIn(await contentOf(reply, MAX_TOKEN_REPLY_BYTES), reply), askedAt);
    const { failure } = await statusError(reply);
    // The token endpoint's status says nothing about the resource that the call is after.
    throw new CallError(failure.transient ? failure : { ...failure, class: "AUTHORIZATION_ERROR" });
  }

  #post(client: OAuthClient, headers: object, fields: object, signal: AbortSignal): Promise<RawReply> {
    const form = { grant_type: "client_credentials", scope: client.scope, audience: client.audience, ...fields };
    const request = {
      method: "POST",
      url: client.tokenUrl,
      headers: { ...PLAIN_HEADERS, "content-type": "application/x-www-form-urlencoded", ...headers },
      body: Buffer.from(encodeFields(form, "auth")),
    };
    return this.transport.send(request, { signal, maxBytes: MAX_TOKEN_REPLY_BYTES, newConnection: true });
  }
}

export function clientAuthorization({ id, secret }: OAuthClient): string {
  return basicAuthorization(percentEncoded(id, "auth"), percentEncoded(secret, "auth"));
}

async function isRejection(reply: RawReply): Promise<boolean> {
  return [400, 401, 403].includes(reply.status) && !(await statusError(reply)).failure.transient;
}

function tokenOf(text: string | undefined, askedAt: number): Token {
  const reply = parseJsonOrText(text ?? "");
  if (!isRecord(reply) || typeof reply.access_token !== "string" || reply.access_token === "") {
    throw unusable("The reply has no access_token");
  }
  const lifeMs = Number(reply.expires_in ?? Number.NaN) * 1000;
  // With no stated life, it is used until the service refuses it.
  const usableMs = Number.isNaN(lifeMs) ? Number.POSITIVE_INFINITY : lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 2);
  return { value: reply.access_token, renewAt: askedAt + usableMs };
}
