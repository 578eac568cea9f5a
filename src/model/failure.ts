export const ERROR_CLASSES = [
  "AUTHORIZATION_ERROR",
  "VALIDATION_ERROR",
  "RESOURCE_NOT_FOUND",
  "CONFLICT",
  "STALE_VERSION",
  "BUSINESS_RULE",
  "NETWORK",
  "TIMEOUT",
  "SYSTEM_ERROR",
] as const;
export type ErrorClass = (typeof ERROR_CLASSES)[number];

/**
 * How far a failed call got, which decides whether a write is in doubt.
 *
 * - `unsent`: nothing left this process, or no connection was made.
 * - `refused`: the other side plainly said no (a 4xx that is no time-out, or `Refused`).
 * - `errored`: it answered with an error (a 500, a thrown error, an exit status). That leaves doubt
 *   unless the write is `transactional`.
 * - `partial`: the handler saw that part of the write was applied, and `details` stands for its result. It is
 *   undone if it has a compensation to run, and in doubt otherwise.
 * - `unknown`: no answer came, or one that could not be used, or one that a proxy may have written.
 */
export type Delivery = "unsent" | "refused" | "errored" | "partial" | "unknown";

const PROXY_STATUSES = new Set([460, 499, 502, 503, 504]);
/** From here on no status is standard. They are those of CDNs and load balancers, such as Cloudflare's 524. */
const FIRST_VENDOR_STATUS = 520;

/** Whether a proxy may have written this HTTP status in place of a reply that it lost or gave up on. */
export function isProxyStatus(status: number | undefined): boolean {
  return status !== undefined && (PROXY_STATUSES.has(status) || status >= FIRST_VENDOR_STATUS);
}

export interface Failure {
  class: ErrorClass;
  /** Holds no value from `env` and no credential. */
  message: string;
  delivery: Delivery;
  /** A time-out, a connection error, 408, 425, a rate limit or 5xx. */
  transient: boolean;
  status?: number;
  retryAfterMs?: number;
  /** Data for programs, such as a worker's outcome. */
  details?: unknown;
}

export interface HttpReply {
  status: number;
  /** Names in lower case. */
  headers: Readonly<Record<string, string>>;
}

/** What a call used up, where its handler knows. */
export interface Usage {
  modelCalls?: number;
  inputTokens?: number;
  outputTokens?: number;
  cost?: number;
}

export type CallOutcome =
  /** `hasMore`: the result is part of a list, whose other pages were not read. */
  | { ok: true; result: unknown; response?: HttpReply; hasMore?: true; usage?: Usage }
  | { ok: false; failure: Failure; usage?: Usage };

const REFUSED = Symbol.for("rumo.Refused");

/** Thrown by a handler to say that it changed nothing. Any other error leaves a write in doubt. */
export class Refused extends Error {
  override readonly name: string = "Refused";
  readonly [REFUSED] = true;
  readonly errorClass: ErrorClass;
  /** Whether trying again later may succeed. */
  readonly transient: boolean;

  constructor(message: string, options: { errorClass?: ErrorClass; transient?: boolean } = {}) {
    super(message);
    this.errorClass = options.errorClass ?? "BUSINESS_RULE";
    this.transient = options.transient ?? false;
  }
}

/** Not `instanceof`: a handler module may import its own copy of Rumo. */
export function isRefused(error: unknown): error is Refused {
  return typeof error === "object" && error !== null && REFUSED in error;
}
