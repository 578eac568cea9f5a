import { isRecord } from "../../model/facts.js";
import type { Failure } from "../../model/failure.js";
import { parseJsonOrText } from "../../model/json.js";
import { describeThrown, networkClassOf, statusFailure, transportFailureIn } from "../classify.js";
import { retryAfterMs } from "../http/headers.js";
import type { Model } from "./configuration.js";

const LONGEST_CAUSE = 600;
/** OpenAI, Kimi and Anthropic answer 429 also when the money has run out, which no wait mends. */
const OUT_OF_CREDIT = /insufficient_quota|exceeded_current_quota_error|_(spend|usage)_limit_(reached|exceeded)/;

/** An endpoint's reply that holds an error and no answer. */
export class ErrorReply extends Error {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;

  constructor(status: number, headers: Headers, body: string) {
    super(`HTTP ${status}`);
    this.status = status;
    this.headers = Object.fromEntries(headers);
    this.body = body;
  }
}

/** Classifies what a call threw. The message holds no key. */
export function providerFailure(model: Model, error: unknown): Failure {
  if (error instanceof ErrorReply) return failureOfReply(model, error);
  const networkClass = networkClassOf(error);
  const message = `The model "${model.id}" gave no usable answer: ${quoted(model, describeThrown(error))}`;
  const known = transportFailureIn(error);
  if (known !== undefined) return { ...known, message };
  return { class: networkClass ?? "SYSTEM_ERROR", message, delivery: "unknown", transient: networkClass !== undefined };
}

/** An endpoint's own words, fit for a message. */
export function quoted({ scrub }: Model, text: string): string {
  return scrub(text).slice(0, LONGEST_CAUSE);
}

function failureOfReply(model: Model, reply: ErrorReply): Failure {
  const { status, headers, body } = reply;
  // Gemini puts its error in a list, and Mistral puts the fields at the top.
  const [document] = [parseJsonOrText(body)].flat();
  const error = isRecord(document) ? (document.error ?? document) : document;
  const { message = error, code } = isRecord(error) ? error : {};
  const cause = quoted(model, typeof message === "string" ? message : body);
  // OpenRouter has sent its 200 before the model fails, so the real status is the error's code.
  const meant = status >= 300 ? status : Number(/^[45]\d\d$/.exec(String(code))?.[0] ?? 500);
  const failure = statusFailure(meant, `The model "${model.id}" answered HTTP ${status}: ${cause}`);
  if (OUT_OF_CREDIT.test(body)) return { ...failure, class: "BUSINESS_RULE", transient: false };
  if (headers["x-should-retry"] === "false") return { ...failure, transient: false };
  return { ...failure, retryAfterMs: waitOf(reply) };
}

/** OpenAI and Azure give milliseconds in a header of their own. Gemini gives seconds in the body. */
function waitOf({ headers, body }: ErrorReply): number | undefined {
  const ms = /^\d{1,12}(\.\d+)?$/.exec(headers["retry-after-ms"] ?? "")?.[0];
  if (ms !== undefined) return Math.ceil(Number(ms));
  const seconds = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  return retryAfterMs(seconds === undefined ? headers : { "retry-after": seconds, ...headers });
}
