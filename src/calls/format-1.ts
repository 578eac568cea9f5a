import { canonicalText } from "../model/codec.js";
import { keyedDigest, sha256 } from "../model/digest.js";
import { hasEnded } from "../model/run.js";
import { type FiledCall, FORMER_CALLS } from "../store/call-index.js";
import type { Store } from "../store/store.js";
import type { Call } from "./call.js";
import type { Evidence } from "./conversation.js";

// Stores of format 1 hold calls that are in no series. Their records are keyed by digests of values, which no migration
// could compute again, so they are read here.

/** By user, tool and input: the start key of the latest run, and whether its caller had yet to be told its ending. */
interface CallRecord {
  key: string;
  open?: boolean;
}

/** The run of format 1 that a call may be a repeat of. It stands before the first place of the call's series. */
export async function formerRunOf(
  store: Store,
  { principal: { tenant, user }, scope, tool, former, input }: Call,
  { evidence, windowMs }: { evidence(): Evidence | undefined; windowMs: number },
): Promise<FiledCall | undefined> {
  const id = keyedDigest(
    await store.tenantSecret(tenant),
    sha256(canonicalText([tenant, user, former?.tool ?? tool, former?.input ?? input])),
  );
  const record = (await store.getRecord<CallRecord>(tenant, FORMER_CALLS, id))?.body;
  const runId = record && (await store.findByKey(tenant, record.key));
  const run = runId === undefined ? undefined : await store.calls.find({ tenant, runId });
  if (record === undefined || run === undefined || run.struck) return undefined;
  if (!hasEnded(run.status)) return run;
  // Its scope was not kept, so it cannot go on standing in the way of every scope.
  if (run.toldAt !== undefined && Date.now() - run.toldAt >= windowMs) return undefined;
  if (record.open) return run;

  const keyOf = (callId: string): string => `tool:${sha256(JSON.stringify([user, scope, tool, callId]))}`;
  if (run.status !== "COMPLETED" || evidence()?.answeredIds.some((callId) => keyOf(callId) === record.key))
    return undefined;
  const summary = await store.summary({ tenant, runId: run.runId });
  return { ...run, toldAt: Date.parse(summary?.updatedAt ?? "") };
}

/** A tool's version was the digest of its function's source. A call that waits from then is still pinned to that. */
export function formerVersionOf(code: string): string {
  return sha256(code).slice(0, 16);
}

/** What every tool's handler was, as text. A call's pins cover it, so it must not change when Rumo's own code does. */
export const HANDLER_SOURCE = "(input, context) => this.#perform(name, input[INPUT_FACT], context)";
