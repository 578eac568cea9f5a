import { RumoError } from "../../model/diagnostic.js";
import { type Identity, principalOf } from "../../operations/identity.js";
import { noteExposure } from "../../runs/exposure.js";
import { type Advice, NAME_THE_RUN } from "../advice.js";
import { isToolNotice, type ToolNotice } from "../notice.js";
import type { GovernedTool } from "../tool.js";
import { type CallContext, callTool, type ToolCaller } from "../tool-call.js";
import { OpenRequest } from "./open-request.js";
import { callerRunTool, proceedNotice, requireOffered } from "./tool.js";

export interface CallOptions extends Omit<Identity, "agent"> {
  input?: Readonly<Record<string, unknown>> | undefined;
  scope?: string | undefined;
  repeatOf?: string | undefined;
  /** Aborted when the caller has stopped waiting, so that nothing is handed to nobody. */
  signal?: AbortSignal | undefined;
}

const ADVICE: Advice = {
  AWAITING_CONFIRMATION: "Once it is approved, make the same call again.",
  RUNNING: "Make the same call again in a moment.",
  PAUSED: "Once the pause is lifted, make the same call again.",
  ALREADY_DONE: NAME_THE_RUN,
};

/** Answers with `PROCEED` when the caller is to call the tool, and otherwise with the notice that a model would get. */
export async function askToCall(context: CallContext, name: string, options: CallOptions): Promise<ToolNotice> {
  requireOffered(context, name);
  const { input = {}, scope, repeatOf, signal } = options;
  const principal = principalOf({ ...options, agent: true });
  const tool = callerRunTool(context, name);
  const request = new OpenRequest(context, tool, principal.tenant);
  const leave = (): void => request.refuse(new RumoError("conflict", "CALLER_GONE", "The caller stopped waiting."));
  if (signal?.aborted) leave();
  signal?.addEventListener("abort", leave, { signal: request.signal });

  const caller = { principal, scope, repeatOf, signal: request.signal, advice: ADVICE, onRun: request.waitFor };
  callUntilAnswered(context, tool, input, caller).then(request.answer, request.refuse);
  const notice = await request.answered;
  // Its caller will have the result whether or not that is ever reported.
  if (notice.rumo === "PROCEED" && context.tools.settingsOf(tool).untrusted !== false) {
    await noteExposure(context, caller, [name]).catch((error: unknown) =>
      context.report(error, { ...principal, ...notice }),
    );
  }
  return notice;
}

/** A call that queues for a lock or a pool needs its request open when its turn comes. */
async function callUntilAnswered(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<ToolNotice> {
  const watcher = await context.engines.watcher();
  let mayStartAnew = true;
  let runId = "";
  const onRun = (id: string): void => {
    runId = id;
    caller.onRun?.(id);
  };
  for (;;) {
    try {
      const answer = await callTool(context, tool, input, { ...caller, onRun });
      // Only a read ends without an outcome.
      if (!isToolNotice(answer)) return proceedNotice(runId, input);
      if (answer.rumo !== "RUNNING" || watcher.isClosed) return answer;
    } catch (error) {
      // It may have joined a run that failed unsent, as when that one's caller left. The next call is then a new one.
      if (!(mayStartAnew && error instanceof RumoError && error.kind === "unavailable")) throw error;
      mayStartAnew = false;
    }
  }
}
