import { isLeftToAnother } from "../../engines/wrong-catalog.js";
import { CallError } from "../../handlers/call-error.js";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import { type CallOutcome, Refused } from "../../model/failure.js";
import { jsonText } from "../../model/json.js";
import { hasEnded, type Run } from "../../model/run.js";
import { TOOL_INPUT_FACT } from "../../model/tool-call.js";
import { type Identity, invalidOption, principalOf } from "../../operations/identity.js";
import { loadNamedRun } from "../../runs/reading.js";
import type { Report } from "../../runtime/actions/action.js";
import { toolOf } from "../../runtime/state/run-state.js";
import { viewRun } from "../../runtime/view/run.js";
import { type LoadedRun, runNotFound, showRun } from "../../store/load-run.js";
import type { RunKey } from "../../store/store.js";
import { noteTold } from "../series.js";
import { type GovernedTool, isRunByCaller } from "../tool.js";
import { attempt } from "../tool-attempt.js";
import type { CallContext } from "../tool-call.js";
import { callerRunTool, letGo } from "./tool.js";

export interface OutcomeOptions extends Omit<Identity, "agent"> {
  result?: unknown;
  error?: unknown;
  refused?: boolean | undefined;
  attempt?: number | undefined;
}

/** Records how a write that was handed out ended. Resolves to its run, once any check of it has been made. */
export async function reportOutcome(context: CallContext, runId: string, options: OutcomeOptions): Promise<Run> {
  const by = principalOf({ ...options, agent: true });
  const loaded = await loadNamedRun(context, runId, by);
  const { stored, state } = loaded;
  if (!isRunByCaller(stored.tool) || state.principal.user !== by.user) throw runNotFound(runId);
  checkReport(options);

  const tool = callerRunTool(context, toolOf(state));
  const outcome = await outcomeOf(context, tool, loaded, options);
  let run = viewRun(state, loaded.vault);
  if (!isAlreadyKnown(run, outcome))
    run = await carryOn(context, tool, run, { type: "report", by, outcome, attempt: options.attempt });
  if (hasEnded(run.status)) await noteTold((await context.storage.memory()).store, run);
  return run;
}

/** Some languages write null for what is absent, so a null `result` beside an `error` is none. */
function checkReport({ result, error = null, refused }: OutcomeOptions): void {
  if (error === null ? result === undefined : (result ?? null) !== null)
    throw invalidOption("result", 'or "error" must be given, and not both');
  if (refused && error === null) throw invalidOption("refused", 'goes only with "error"');
}

/** A report that is sent again changes nothing, and a read needs none. */
function isAlreadyKnown({ steps, tool }: Run, outcome: CallOutcome): boolean {
  const own = steps.findLast(({ capabilityId, attempts }) => capabilityId === tool && attempts > 0);
  if (own === undefined || own.effect === "read") return own !== undefined;
  if (outcome.ok) return own.status === "COMPLETED";
  const { delivery, message } = outcome.failure;
  return delivery === "refused"
    ? own.status === "FAILED" || own.status === "CANCELLED"
    : own.error?.message === message;
}

/** It is judged as if the tool had returned that result here, or thrown that error. */
async function outcomeOf(
  { tools }: CallContext,
  tool: GovernedTool,
  { state, vault }: LoadedRun,
  { result, error = null, refused }: OutcomeOptions,
): Promise<CallOutcome> {
  const execute = (): unknown => {
    if (error === null) return result;
    const said = isRecord(error) ? error.message : error;
    const message = typeof said === "string" ? said : jsonText(error);
    // A caller that says it was not refused knows better than a status.
    throw refused
      ? new Refused(message)
      : Object.assign(new Error(message), refused === undefined && isRecord(error) && error);
  };
  const { runId, principal, root } = state;
  const ref = root.inputs.get(TOOL_INPUT_FACT)?.ref;
  const call = { runId, principal, stepId: "", attempt: 1, idempotencyKey: "", signal: new AbortController().signal };
  try {
    const value = await attempt({ tool: { ...tool, execute } }, tools.settingsOf(tool), ref && vault?.get(ref), call);
    return { ok: true, result: { value } };
  } catch (thrown) {
    if (thrown instanceof CallError) return { ok: false, failure: { details: { reported: true }, ...thrown.failure } };
    throw new RumoError("invalid", "INVALID_RESULT", "That result cannot be stored.");
  }
}

/** Takes up the runs whose write was handed out by a process that has since stopped, once no report can come. */
export async function recoverHandedOut(context: CallContext): Promise<number> {
  const { store } = await context.storage.memory();
  let count = 0;
  for (const call of (await store.calls.due()).filter(({ tool }) => isRunByCaller(tool))) {
    const run = await showRun(store, call);
    const [write] = run.steps.filter(({ id }) => run.writes.some(({ stepId }) => stepId === id));
    if (write === undefined) continue;
    try {
      const tool = callerRunTool(context, write.capabilityId);
      const { timeoutMs = 0 } = (await context.tools.catalogOf(tool)).catalog.capabilities.get(tool.name) ?? {};
      if (write.status !== "COMPLETED" && Date.now() < Date.parse(write.startedAt ?? "") + timeoutMs) continue;
      await carryOn(context, tool, call, undefined);
      count++;
    } catch (error) {
      if (!isLeftToAnother(error)) context.report(error, call);
    }
  }
  return count;
}

async function carryOn(
  { tools, engines }: CallContext,
  tool: GovernedTool,
  { tenant, runId }: RunKey,
  report: Report | undefined,
): Promise<Run> {
  const live = tools.hold(runId, tool);
  try {
    return await (await engines.local()).resume({ tenant, runId }, report, { until: report ? "settled" : "stored" });
  } finally {
    letGo(tools, runId, live);
  }
}
