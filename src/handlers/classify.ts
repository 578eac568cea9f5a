import { isRecord } from "../model/facts.js";
import { type ErrorClass, type Failure, isProxyStatus, isRefused } from "../model/failure.js";
import { CallError } from "./call-error.js";

const CLASS_OF_STATUS: Readonly<Record<number, ErrorClass>> = {
  400: "VALIDATION_ERROR",
  401: "AUTHORIZATION_ERROR",
  402: "BUSINESS_RULE",
  403: "AUTHORIZATION_ERROR",
  404: "RESOURCE_NOT_FOUND",
  407: "AUTHORIZATION_ERROR",
  408: "TIMEOUT",
  409: "CONFLICT",
  410: "RESOURCE_NOT_FOUND",
  412: "STALE_VERSION",
  422: "VALIDATION_ERROR",
  423: "CONFLICT",
  425: "SYSTEM_ERROR",
  429: "SYSTEM_ERROR",
  504: "TIMEOUT",
};

const TIMEOUT_CODES = new Set([
  "ETIMEDOUT",
  "ESOCKETTIMEDOUT",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
]);

const CONNECTION_CODES = new Set([
  "EADDRNOTAVAIL",
  "EAI_AGAIN",
  "ECONNABORTED",
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTDOWN",
  "EHOSTUNREACH",
  "ENETDOWN",
  "ENETUNREACH",
  "ENOTFOUND",
  "EPIPE",
  "UND_ERR_SOCKET",
]);

const MAX_CAUSES = 8;

/** What an HTTP status that was not wanted says about the call. */
export function statusFailure(status: number, message: string): Failure {
  if (status < 400) return { class: "SYSTEM_ERROR", message, delivery: "unknown", transient: false, status };
  if (isProxyStatus(status)) {
    return { class: CLASS_OF_STATUS[status] ?? "SYSTEM_ERROR", message, delivery: "unknown", transient: true, status };
  }
  const refused = status < 500 && status !== 408;
  return {
    class: CLASS_OF_STATUS[status] ?? (refused ? "VALIDATION_ERROR" : "SYSTEM_ERROR"),
    message,
    delivery: refused ? "refused" : "errored",
    transient: !refused || status === 425 || status === 429,
    status,
  };
}

/** An error, then what caused it, and so on. */
function chainOf(error: unknown): Record<string, unknown>[] {
  const chain: Record<string, unknown>[] = [];
  for (let link = error; chain.length < MAX_CAUSES && isRecord(link); link = link.cause) chain.push(link);
  return chain;
}

/** Looks where the common HTTP clients and the AWS SDK put a status. */
function statusesOn(subject: unknown): number[] {
  if (!isRecord(subject)) return [];
  return [subject, subject.response, subject.$metadata]
    .flatMap((holder) => (isRecord(holder) ? [holder.status, holder.statusCode, holder.httpStatusCode] : []))
    .map((given) => (typeof given === "string" ? Number(given) : given))
    .filter((status): status is number => typeof status === "number" && status >= 400 && status <= 599);
}

/**
 * The HTTP error status that errors or a batch entry carry, if any. A proxy's comes first, even from a cause:
 * whatever wraps a lost reply knows no more of it.
 */
export function errorStatusOf(...subjects: unknown[]): number | undefined {
  return subjects.flatMap(chainOf).flatMap(statusesOn).find(isProxyStatus) ?? subjects.flatMap(statusesOn)[0];
}

/** What `outboundFetch` found, however an SDK has wrapped it. `delivery` speaks for that one request. */
export function transportFailureIn(error: unknown): Failure | undefined {
  const causes: unknown[] = chainOf(error);
  return causes.find((cause) => cause instanceof CallError)?.failure;
}

/** Whether an error, or one of its causes, plainly is a time-out or a connection error. */
export function networkClassOf(error: unknown): "TIMEOUT" | "NETWORK" | undefined {
  const known = transportFailureIn(error);
  if (known?.transient && (known.class === "TIMEOUT" || known.class === "NETWORK")) return known.class;
  for (const link of chainOf(error)) {
    const code = typeof link.code === "string" ? link.code : "";
    if (link.name === "TimeoutError" || TIMEOUT_CODES.has(code)) return "TIMEOUT";
    if (CONNECTION_CODES.has(code)) return "NETWORK";
  }
  return undefined;
}

/** Classifies what a user's code threw. Only `Refused` proves that it changed nothing. */
export function thrownFailure(error: unknown): Failure {
  const message = describeThrown(error);
  if (isRefused(error)) return { class: error.errorClass, message, delivery: "refused", transient: error.transient };

  // A reply that was lost or given up on is not an error reply: even a transactional write may have been committed.
  const status = errorStatusOf(error);
  const networkClass = networkClassOf(error);
  const aborted = chainOf(error).some((link) => link.name === "AbortError");
  const delivery = isProxyStatus(status) || networkClass !== undefined || aborted ? "unknown" : "errored";
  if (status !== undefined) return { ...statusFailure(status, message), delivery };
  return { class: networkClass ?? "SYSTEM_ERROR", message, delivery, transient: networkClass !== undefined };
}

export function describeThrown(error: unknown): string {
  if (!isRecord(error)) return String(error);
  const message =
    typeof error.message === "string" && error.message !== "" ? error.message : "An error with no message";
  const cause = isRecord(error.cause) ? error.cause.message : undefined;
  return typeof cause === "string" && !message.includes(cause) ? `${message}: ${cause}` : message;
}
