import { randomUUID } from "node:crypto";
import type { ToolExecutionOptions } from "ai";
import type { Execute } from "../adapters/ai-sdk/wrap.js";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { type Confirmation, hasEnded, type Run } from "../model/run.js";
import { PlanRejectedError } from "../model/validation.js";
import type { Workspace } from "../operations/context.js";
import type { RunOptions } from "../operations/options.js";
import { actingOperations } from "../runs/acting.js";
import { asStored } from "../runs/planning.js";
import { lookingBackOperations } from "../runs/reading.js";
import { callTool } from "./calling.js";
import { isInDoubt, isOver, type Turn, takeTurn } from "./governing-keys.js";
import { blockedNotice, deniedNotice, doubtsIn, noticeOf, repeatNotice } from "./notice.js";
import { INPUT_FACT, RESULT_FACT } from "./tool-capability.js";
import { callDigest, toolRegistryOf } from "./tool-registry.js";

export interface ConfirmRequest {
  tool: string;
  input: unknown;
  runId: string;
  confirmation: Confirmation;
}

/** `true` approves as the user, and a person approves as themselves. `false` rejects. Nothing leaves the call waiting. */
export type ConfirmAnswer = boolean | { user: string; roles?: readonly string[] } | undefined;

export interface CallSettings extends Pick<RunOptions, "context"> {
  /** Asks a person while the call waits. Without it, the model is told that someone must approve. */
  onConfirm?: (request: ConfirmRequest) => ConfirmAnswer | Promise<ConfirmAnswer>;
  /** The conversation's id. A `toolCallId` is unique within it, and a turn that is made again writes nothing twice. */
  scope?: string;
}

interface GovernedTool {
  workspace: Workspace;
  options: CallSettings;
  principal: Principal;
  name: string;
  isRead: boolean;
  execute: Execute;
  /** Identical calls in flight share one, so that a person is asked once. */
  underWay: Map<string, Promise<Outcome>>;
}

/** A run, or the earlier one that stands in its way. */
type Outcome = Run | { blockedBy: string };

/** One call of a governed tool. Resolves to what the model is given. */
export async function perform(tool: GovernedTool, given: unknown, call: ToolExecutionOptions): Promise<unknown> {
  const { workspace, principal, name } = tool;
  call?.abortSignal?.throwIfAborted();
  const { input } = asStored({ input: given ?? {} });
  const digest = callDigest(principal, name, input);
  const { store } = await workspace.memory();
  const turn = tool.isRead
    ? undefined
    : await takeTurn(store, principal.tenant, keyOf(tool, call), digest, momentOf(tool, call));

  let outcome: Outcome;
  try {
    const start = (): Promise<Outcome> => runCall(tool, input, call, turn);
    outcome = await (turn === undefined ? start() : shared(tool.underWay, turn.key + digest, start));
  } catch (error) {
    // After any other error the run may exist, so a retry must still find it.
    if (!(error instanceof PlanRejectedError || isKeyReused(error))) throw error;
    await turn?.close();
    if (error instanceof PlanRejectedError) return refusalOf(error);
    const message = `The call id "${call.toolCallId}" has been used with another input, so nothing was done. If the provider reuses ids, give govern a "scope".`;
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  // A loop that was aborted never hears the ending.
  if (("blockedBy" in outcome || isOver(outcome)) && !call?.abortSignal?.aborted) await turn?.close();
  return "blockedBy" in outcome ? blockedNotice(outcome.blockedBy) : outputOf(outcome, turn?.isRetry === true);
}

function shared(underWay: GovernedTool["underWay"], id: string, start: () => Promise<Outcome>): Promise<Outcome> {
  const outcome = underWay.get(id) ?? start().finally(() => underWay.delete(id));
  underWay.set(id, outcome);
  return outcome;
}

async function runCall(
  tool: GovernedTool,
  input: unknown,
  call: ToolExecutionOptions,
  turn: Turn | undefined,
): Promise<Outcome> {
  const { workspace, options, principal, name, execute } = tool;
  const { store } = await workspace.memory();
  const earlierId = turn && (await store.findByKey(principal.tenant, turn.key));
  const blockedBy = turn !== undefined && earlierId === undefined ? await unsettledDoubt(tool, call) : undefined;
  if (blockedBy !== undefined) return { blockedBy };

  const registry = toolRegistryOf(workspace);
  const runId = earlierId ?? randomUUID();
  registry.remember(runId, { execute, options: call });
  const runOptions = { ...principal, context: options.context, key: turn?.key };
  const started = await callTool(workspace, name, { [INPUT_FACT]: input }, runOptions, runId).catch((error) => {
    if (earlierId === undefined) registry.forget(runId);
    throw error;
  });
  // Another caller may have started it first.
  if (started.runId !== runId) registry.forget(runId);
  const run = await confirm(tool, input, started);
  if (hasEnded(run.status)) registry.forget(run.runId);
  return run;
}

/** A model that is told of a doubt may try again with its input reworded, which no digest can recognise. */
async function unsettledDoubt(
  { workspace, principal, name }: GovernedTool,
  call: ToolExecutionOptions,
): Promise<string | undefined> {
  for (const runId of doubtsIn(call?.messages ?? [])) {
    const run = await lookingBackOperations(workspace)
      .show(runId, { tenant: principal.tenant })
      .catch((error: unknown) => {
        if (error instanceof RumoError && error.code === "RUN_NOT_FOUND") return undefined;
        throw error;
      });
    if (run !== undefined && isInDoubt(run) && run.steps.some((step) => step.capabilityId === name)) return runId;
  }
  return undefined;
}

/** Without a scope, the same messages may as well be another conversation. */
function momentOf({ options: { scope } }: GovernedTool, call: ToolExecutionOptions | undefined): string | undefined {
  return scope === undefined || !call?.messages?.length ? undefined : sha256(JSON.stringify([scope, call.messages]));
}

function keyOf({ principal, options, name }: GovernedTool, call: ToolExecutionOptions | undefined): string {
  return `tool:${sha256(JSON.stringify([principal.user, options.scope, name, call?.toolCallId || randomUUID()]))}`;
}

function isKeyReused(error: unknown): boolean {
  return error instanceof RumoError && error.code === "KEY_REUSED";
}

function refusalOf(error: PlanRejectedError): unknown {
  const reasons = error.problems.map(({ message }) => message.replace(/^Step "call"/, "This call")).join(" ");
  if (error.problems.some(({ code }) => code === "POLICY_DENIED" || code === "CONSTRAINT_VIOLATED"))
    return deniedNotice(reasons);
  throw new RumoError("unavailable", error.problems[0]?.code ?? error.code, reasons);
}

/** Asks once for each approval that is needed. */
async function confirm(
  { workspace, options, principal, name }: GovernedTool,
  input: unknown,
  started: Run,
): Promise<Run> {
  const { tenant, user, roles } = principal;
  let run = started;
  while (run.confirmation !== undefined && options.onConfirm !== undefined) {
    const { runId, confirmation } = run;
    const { fingerprint } = confirmation;
    const answer = await options.onConfirm({ tool: name, input, runId, confirmation });
    if (typeof answer !== "boolean" && !(isRecord(answer) && typeof answer.user === "string")) break;
    const person = typeof answer === "boolean" ? { user, roles } : { user: answer.user, roles: answer.roles };
    try {
      run = await actingOperations(workspace)[answer === false ? "reject" : "approve"](runId, {
        tenant,
        ...person,
        fingerprint,
      });
    } catch (error) {
      if (!(error instanceof RumoError) || (error.kind !== "forbidden" && error.kind !== "conflict")) throw error;
      workspace.report(error, { tenant, runId });
      return lookingBackOperations(workspace).show(runId, { tenant });
    }
  }
  return run;
}

function outputOf(run: Run, isRetry: boolean): unknown {
  if (run.status === "COMPLETED") {
    const stored = run.outputs[RESULT_FACT];
    const result = isRecord(stored) ? stored.value : undefined;
    // A write that a person vouched for, or whose values are erased, has no result to give.
    return isRetry || !isRecord(stored) ? repeatNotice(run, result) : result;
  }
  const notice = noticeOf(run);
  if (notice !== undefined) return notice;
  const failure = run.steps.find((step) => step.error !== undefined)?.error ?? run.error;
  throw new RumoError("unavailable", failure?.code ?? "FAILED", failure?.message ?? "The call failed.");
}
