import type { Call } from "../model/call.js";
import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { CallOutcome, ErrorClass } from "../model/failure.js";
import type { Handler } from "../model/handler.js";
import { givesReceipts } from "../model/receipt.js";
import { withSharedAuthority } from "./agent/handler.js";
import { Attempt, type RecordReceipt } from "./attempt.js";
import { unsent } from "./call-error.js";
import { Dispatcher } from "./dispatch.js";
import { invokeForEach } from "./elements.js";
import { type Env, refusalOfTenant } from "./environment.js";
import { answeredOutcomes, failedOutcomes } from "./outcomes.js";
import { PendingCall } from "./pending-call.js";
import type { CallTool } from "./tool.js";

export interface Invocation {
  /** One for each item. Never rejects, and settles at the time-out even if the handler ignores its signal. */
  outcomes: Promise<readonly CallOutcome[]>;
  /** Tells the handler to stop, and settles the outcomes at once. */
  abort(): void;
}

/** Makes one attempt at a call and says how far it got. Retries belong to the runtime. */
export interface Invoker {
  invoke(call: Call, recordReceipt?: RecordReceipt): Invocation;
  /** What templates read, and what no failure's message may quote. */
  readonly env: Env;
  /** Aborts the calls in flight and closes connections. */
  close(): Promise<void>;
}

/** `db` is where the store is, which no child process may be handed. */
export function createInvoker(catalog: Catalog, env: Env, db?: string, callTool?: CallTool): Invoker {
  const dispatcher = new Dispatcher(catalog, db, callTool);
  const inFlight = new Set<PendingCall>();
  let closed = false;

  function invoke(call: Call, recordReceipt?: RecordReceipt): Invocation {
    if (closed) return notCalled(call, "Rumo has been closed");
    if (call.each !== undefined) return invokeForEach(call, call.each, invoke);
    // A removed tenant's run may still be stopped, and its compensation must not go with the process's credentials.
    const refusal = refusalOfTenant(catalog, call.principal.tenant);
    if (refusal !== undefined) return notCalled(call, refusal.message, "AUTHORIZATION_ERROR");
    const capability = catalog.capabilities.get(call.capabilityId);
    const handler = capability && handlerOf(capability, call.mode);
    if (capability === undefined || handler === undefined) {
      return notCalled(call, `The capability ${call.capabilityId} has no ${call.mode} handler`);
    }

    const authorised = handler.kind === "agent" ? withSharedAuthority(call, catalog) : call;
    const attempt = new Attempt(authorised, capability, catalog, env, recordReceipt);
    const startedAt = performance.now();
    try {
      const answer = dispatcher.perform(handler, attempt);
      if (isThenable(answer)) return new PendingCall(attempt, answer, startedAt, inFlight);
      return settled(answeredOutcomes(attempt, answer));
    } catch (error) {
      return settled(failedOutcomes(attempt, error));
    }
  }

  async function close(): Promise<void> {
    closed = true;
    // A call that began in this tick has yet to enrol.
    await Promise.resolve();
    for (const pending of inFlight) pending.abort();
    await dispatcher.close();
  }

  return { invoke, close, env };
}

function handlerOf(capability: Capability, mode: Call["mode"]): Handler | undefined {
  if (mode === "inquiry") return givesReceipts(capability.run) ? capability.run : undefined;
  return mode === "batch" ? capability.batch?.run : capability[mode];
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";
}

function nothingToAbort(): void {}

function settled(outcomes: readonly CallOutcome[]): Invocation {
  return { outcomes: Promise.resolve(outcomes), abort: nothingToAbort };
}

function notCalled(call: Call, message: string, errorClass: ErrorClass = "SYSTEM_ERROR"): Invocation {
  const { failure } = unsent(message, errorClass);
  return settled(call.items.map(() => ({ ok: false, failure })));
}
