import { compileExpression } from "../../policy/expression.js";
import type { Attempt } from "../attempt.js";
import { type CallError, unsent } from "../call-error.js";
import type { Renderer } from "../render.js";
import { checkedHeaders } from "./headers.js";
import type { HttpRequest } from "./transport.js";

export function ifMatch(template: string | undefined, attempt: Attempt, renderer: Renderer): Record<string, string> {
  const etag = renderer.data(template, "etag");
  if (etag === null || etag === "") throw unsent("Cannot render etag: it is empty, so nothing would be checked");
  return checkedHeaders({ "if-match": etag }, attempt);
}

/** Compression changes a reply's tag: nginx weakens it and Apache adds `-gzip`. Then `If-Match` never matches it. */
export function keepingTagsIntact({ capability }: Attempt): Record<string, string> {
  const mayKeepTag = (source: string): boolean => compileExpression(source).variables.has("response");
  return Object.values(capability.extract ?? {}).some(mayKeepTag) ? { "accept-encoding": "identity" } : {};
}

/** A weak tag is sent as it is, since OData services expect that. Any other service refuses it, changed or not. */
export function explainWeakTag(error: CallError, { headers }: HttpRequest): CallError {
  const tag = headers["if-match"];
  if (error.failure.status !== 412 || !tag?.startsWith("W/")) return error;
  const reason = `If-Match had the weak tag ${tag}, which most services never match, even if the record is unchanged`;
  return error.deliveredAs(error.failure.delivery, reason);
}
