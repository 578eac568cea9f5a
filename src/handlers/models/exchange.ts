import { isRecord } from "../../model/facts.js";
import { markLongNumbers, parseJsonOrText, stringifyJson, unmarkNumbers } from "../../model/json.js";
import { decodeText } from "../../model/text.js";
import { outboundFetch } from "../outbound-fetch.js";
import type { Model } from "./configuration.js";
import { ErrorReply } from "./errors.js";
import { NEWER_LIMIT, REMEDIES, type Remedy, type WireRequest } from "./remedies.js";

const OPENAI_REASONING_MODEL = /^(o\d(-|$)|gpt-[5-9]\b)/;
const MOST_ENDPOINTS = 1000;

/** The remedies that each endpoint's model has needed, so that it refuses only once in a process. */
const needed = new Map<string, readonly Remedy[]>();

/**
 * The `fetch` of a model's SDK. The SDK would round long numbers, so they are marked on its side and plain on the wire.
 * It throws an `ErrorReply` for any error, also one that comes with a 200.
 */
export function fetchFor(model: Model): typeof fetch {
  const key = JSON.stringify([model.provider, model.url, model.model]);
  const isPresumed = model.provider === "openai-compatible" && OPENAI_REASONING_MODEL.test(model.model);
  return async (url, init = {}) => {
    const remedies = new Set(needed.get(key) ?? (isPresumed ? [NEWER_LIMIT] : []));
    for (;;) {
      const response = await outboundFetch(url, mended(init, remedies));
      const { status, headers } = response;
      const text = decodeText(new Uint8Array(await response.arrayBuffer())) ?? "The reply is not UTF-8.";
      const reply = parseJsonOrText(text);
      if (response.ok && isRecord(reply) && !reply.error) {
        remember(key, remedies);
        return new Response(model.provider === "anthropic" ? markLongNumbers(text) : standardised(reply));
      }
      const isRefusal = status === 400 || status === 422;
      const remedy = REMEDIES.find((each) => isRefusal && !remedies.has(each) && each.refusal.test(text));
      if (remedy === undefined) throw new ErrorReply(status, headers, text);
      remedies.add(remedy);
    }
  };
}

function mended(init: RequestInit, remedies: ReadonlySet<Remedy>): RequestInit {
  const request: WireRequest = { headers: new Headers(init.headers), body: JSON.parse(String(init.body)) };
  for (const remedy of REMEDIES.toReversed()) if (remedies.has(remedy)) remedy.mend(request);
  // A redirect would carry the key and the prompt to an address that nobody configured.
  return { ...init, headers: request.headers, body: unmarkNumbers(JSON.stringify(request.body)), redirect: "manual" };
}

function remember(key: string, remedies: ReadonlySet<Remedy>): void {
  const lasting = [...remedies].filter(({ isLastResort }) => !isLastResort);
  if (lasting.length > 0 && (needed.has(key) || needed.size < MOST_ENDPOINTS)) needed.set(key, lasting);
}

/** The SDK refuses a whole reply if a filter took its message away, or a call's arguments are absent or an object. */
function standardised(reply: Record<string, unknown>): string {
  for (const choice of recordsIn(reply.choices)) {
    const message = isRecord(choice.message) ? choice.message : {};
    choice.message = message;
    for (const called of recordsIn(recordsIn(message.tool_calls).map((call) => call.function))) {
      if (typeof called.arguments !== "string") called.arguments = stringifyJson(called.arguments ?? {});
    }
  }
  return stringifyJson(reply);
}

export function recordsIn(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
