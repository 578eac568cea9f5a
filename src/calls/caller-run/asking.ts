import { type Identity, principalOf } from "../../operations/identity.js";
import { viewRun } from "../../runtime/view/run.js";
import { loadRun } from "../../store/load-run.js";
import { isToolNotice, type ToolNotice } from "../notice.js";
import { Series } from "../series.js";
import type { GovernedTool } from "../tool.js";
import type { LiveCall } from "../tool-attempt.js";
import { type CallContext, callTool, type ToolCaller, toolCallOf } from "../tool-call.js";
import { callerRunTool, handedOutNotice, letGo, proceedNotice, requireListed } from "./tool.js";

export interface CallOptions extends Omit<Identity, "agent"> {
  input?: Readonly<Record<string, unknown>> | undefined;
  scope?: string | undefined;
  repeatOf?: string | undefined;
  /** Aborted when the caller has stopped waiting, so that nothing is handed to nobody. */
  signal?: AbortSignal | undefined;
}

/** Answers with `PROCEED` when the caller is to call the tool, and otherwise with the notice that a model would get. */
export async function askToCall(context: CallContext, name: string, options: CallOptions): Promise<ToolNotice> {
  requireListed(context, name);
  const { input = {}, scope, repeatOf } = options;
  const tool = callerRunTool(context, name);
  const over = new AbortController();
  const held = new Map<string, LiveCall>();
  let take: (notice: ToolNotice) => void = () => undefined;
  const taken = new Promise<ToolNotice>((resolve) => {
    take = resolve;
  });
  const leave = (): void => {
    over.abort();
    for (const [runId, live] of held) if (live.takers?.delete(take)) letGo(context.tools, runId, live);
  };
  const onRun = (runId: string): void => {
    const live = context.tools.hold(runId, tool);
    live.takers = (live.takers ?? new Set()).add(take);
    held.set(runId, live);
    if (live.isHandedOut) take(handedOutNotice(runId));
    if (over.signal.aborted) leave();
  };
  const caller = { principal: principalOf({ ...options, agent: true }), scope, repeatOf, signal: over.signal, onRun };

  options.signal?.throwIfAborted();
  options.signal?.addEventListener("abort", leave, { signal: over.signal });
  try {
    return await Promise.race([taken, callUntilAnswered(context, tool, input, caller)]);
  } finally {
    leave();
  }
}

/** A call that queues for a lock or a pool needs its request open when its turn comes. */
async function callUntilAnswered(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller & Required<Pick<ToolCaller, "onRun">>,
): Promise<ToolNotice> {
  const watcher = await context.engines.watcher();
  let mayStartAnew = true;
  for (;;) {
    const handedOut = await handedOutRunOf(context, tool, input, caller);
    if (handedOut !== undefined) return handedOutNotice(handedOut);
    let runId = "";
    const onRun = (id: string): void => {
      runId = id;
      caller.onRun(id);
    };
    try {
      const answer = await callTool(context, tool, input, { ...caller, onRun });
      // Only a read ends without an outcome.
      if (!isToolNotice(answer)) return proceedNotice(runId, input);
      if (answer.rumo !== "RUNNING" || watcher.isClosed) return answer;
    } catch (error) {
      // It may have joined a run that failed unsent, as when that one's caller left. The next call is then a new one.
      if (runId === "" || !mayStartAnew) throw error;
      mayStartAnew = false;
    }
  }
}

async function handedOutRunOf(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<string | undefined> {
  const latest = await (await Series.of(context, toolCallOf(context, tool, input, caller))).latest();
  if (latest?.status !== "RUNNING") return undefined;
  const { store } = await context.storage.memory();
  const { stored, state, vault } = await loadRun(store, { tenant: caller.principal.tenant, runId: latest.runId });
  return stored.owned && viewRun(state, vault).writes.some(({ outcome }) => outcome === "inDoubt")
    ? latest.runId
    : undefined;
}
