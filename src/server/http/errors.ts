import { QuestionError } from "../../model/asking.js";
import { type Diagnostic, type ErrorKind, RumoError } from "../../model/diagnostic.js";
import { NoPlanError } from "../../model/no-plan.js";
import { OverloadedError } from "../../model/overloaded.js";
import { jsonReply, type Reply } from "./reply.js";

const STATUS_OF_KIND: Readonly<Record<ErrorKind, number>> = {
  invalid: 400,
  forbidden: 403,
  notFound: 404,
  conflict: 409,
  noPlan: 422,
  unavailable: 503,
};

/** A refusal whose status no kind of error gives. */
export class HttpError extends RumoError {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, code: string, message: string, headers: Readonly<Record<string, string>> = {}) {
    super("invalid", code, message);
    this.status = status;
    this.headers = headers;
  }
}

export function unauthenticated(message: string): HttpError {
  return new HttpError(401, "UNAUTHENTICATED", message, { "www-authenticate": 'Bearer realm="rumo"' });
}

export function forbidden(message: string): RumoError {
  return new RumoError("forbidden", "NOT_AUTHORISED", message);
}

export function invalidRequest(diagnostics: readonly Diagnostic[]): RumoError {
  const [first = { code: "INVALID_REQUEST", message: "The request is not valid." }] = diagnostics;
  return new RumoError("invalid", first.code, first.message, diagnostics);
}

/** Only what Rumo raised on purpose is told: any other error's text may hold anything. */
export function errorReply(error: unknown): Reply {
  if (!(error instanceof RumoError)) {
    return errorReply(new HttpError(500, "INTERNAL_ERROR", "The service failed. Its log has the details."));
  }
  if (error instanceof HttpError) return jsonReply({ error }, error.status, error.headers);
  if (error instanceof OverloadedError) {
    return jsonReply({ error }, 429, { "retry-after": String(Math.max(1, Math.ceil(error.retryInMs / 1000))) });
  }
  if (error.kind === "unavailable") {
    // The store's own words name its file or its host.
    const told = new RumoError(error.kind, error.code, "The service cannot do this now. Try again shortly.");
    return jsonReply({ error: told }, 503, { "retry-after": "1" });
  }
  if (error instanceof QuestionError) return jsonReply({ error, ...error.result }, 422);
  const planning = error instanceof NoPlanError ? error.planning : undefined;
  return jsonReply({ error, planning }, STATUS_OF_KIND[error.kind]);
}
