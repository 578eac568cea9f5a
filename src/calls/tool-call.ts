import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import { hasEnded, type Run, wasCarriedOut } from "../model/run.js";
import { TOOL_INPUT_FACT, TOOL_MARK, TOOL_RESULT_FACT } from "../model/tool-call.js";
import { PlanRejectedError } from "../model/validation.js";
import type { Context } from "../operations/context.js";
import type { RunOptions } from "../runs/options.js";
import { asStored } from "../runs/planning.js";
import { oneStep, planProposal } from "../runs/validating.js";
import type { Call, Caller, Outcome } from "./call.js";
import type { DueCalls } from "./due-calls.js";
import { blockedNotice, deniedNotice, isDenial, noticeOf, repeatNotice } from "./notice.js";
import { makeCall } from "./protocol.js";
import type { ServerTools } from "./servers/server-tools.js";
import { type GovernedTool, toolIdOf } from "./tool.js";
import type { LiveCall } from "./tool-attempt.js";
import type { ToolRegistry } from "./tool-registry.js";
import { isReadTool, type ToolSettings } from "./tool-settings.js";

/** What an adapter is given. */
export interface CallContext extends Context {
  readonly tools: ToolRegistry;
  readonly servers: ServerTools;
  readonly dueCalls: DueCalls;
  /** Runs are left to Temporal workers. */
  readonly usesTemporal: boolean;
}

export interface ToolCaller extends Caller, Pick<RunOptions, "context"> {
  former?: Call["former"];
  /** Turns the model's input into the one that policy and the tool are given. It may refuse. */
  prepare?(input: unknown): Promise<unknown>;
}

/** From now on this process carries out their calls, wherever those are approved. With no `owner`, anyone's. */
export function governTools(
  context: CallContext,
  tools: readonly GovernedTool[],
  owner: Pick<Principal, "tenant" | "user"> | undefined,
): void {
  context.tools.register(tools, owner);
  if (!context.usesTemporal) context.dueCalls.watch();
}

/**
 * One call of a governed tool. Resolves to what the model is given: the tool's own result, or a notice. It rejects with
 * the tool's own error if that changed nothing.
 */
export async function callTool(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<unknown> {
  let outcome: ToolOutcome;
  try {
    outcome = await makeToolCall(context, tool, input, caller);
  } catch (error) {
    if (!(error instanceof PlanRejectedError)) throw error;
    const reasons = error.problems.map(({ message }) => message.replace(/^Step "call"/, "This call")).join(" ");
    if (error.problems.some(({ code }) => isDenial(code))) return deniedNotice(reasons);
    throw new RumoError("unavailable", error.problems[0]?.code ?? error.code, reasons);
  }
  return answerTo(outcome, context.tools.settingsOf(tool));
}

/** What the model is given for an outcome, as `callTool` gives it. */
export function answerTo(outcome: ToolOutcome, { repeatable }: ToolSettings): unknown {
  if ("blockedBy" in outcome) return blockedNotice(outcome.blockedBy);

  const { run, isRepeat, failure } = outcome;
  // A write that a person vouched for, or whose values are erased, has no result to give.
  const isBare = !isRepeat && isRecord(run.outputs[TOOL_RESULT_FACT]);
  if (wasCarriedOut(run)) return isBare ? resultOf(run) : repeatNotice(outcome, resultOf(run));
  const notice = noticeOf(run, repeatable === true);
  if (notice !== undefined) return notice;
  if (failure !== undefined && !isRepeat) {
    if ("answered" in failure) return failure.answered;
    throw failure.thrown;
  }
  const { code = "FAILED", message = "The call failed." } =
    run.steps.find((step) => step.error)?.error ?? run.error ?? {};
  const earlier = `An identical earlier call failed, and changed nothing. Call again to try anew. Its error: ${message}`;
  throw new RumoError("unavailable", code, isRepeat ? earlier : message);
}

export function resultOf({ outputs }: Run): unknown {
  const stored = outputs[TOOL_RESULT_FACT];
  return isRecord(stored) ? stored.value : undefined;
}

export type ToolOutcome = Outcome & Pick<LiveCall, "failure">;

/** For a caller that words the outcome itself. */
export async function makeToolCall(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<ToolOutcome> {
  if (context.usesTemporal) {
    const message =
      "Governed tools live in this process, where no Temporal worker can call them. Leave `temporal` out.";
    throw new RumoError("invalid", "INVALID_OPTION", message);
  }
  const { tools } = context;
  await context.catalogs.inForceOrEmpty();
  const call = toolCallOf(context, tool, input, caller);
  const held = new Map<string, LiveCall>();
  let unstarted: string | undefined;
  try {
    const outcome = await makeCall(context, {
      ...call,
      async plan() {
        const planned = await call.plan();
        if (unstarted !== undefined) tools.forget(unstarted);
        unstarted = planned.run.runId;
        return planned;
      },
      onRun: (runId) => held.set(runId, tools.hold(runId, tool)),
      askOnce(runId, ask) {
        // It is stored and waits, whatever becomes of the question.
        if (runId === unstarted) unstarted = undefined;
        return tools.askOnce(runId, ask);
      },
    });
    if ("blockedBy" in outcome) return outcome;
    const { runId, status } = outcome.run;
    if (runId === unstarted) unstarted = undefined;
    if (hasEnded(status)) tools.forget(runId);
    return { ...outcome, failure: held.get(runId)?.failure };
  } finally {
    // Another caller took its place, or it was refused. If it was stored after all, any function of this user's serves it.
    if (unstarted !== undefined) tools.forget(unstarted);
  }
}

export function toolCallOf({ tools }: CallContext, tool: GovernedTool, given: unknown, caller: ToolCaller): Call {
  const { input } = asStored({ input: given ?? {} });
  return {
    ...caller,
    tool: tool.name,
    toolId: toolIdOf(tool),
    input,
    isRead: isReadTool(tool.settings),
    repeatable: tool.settings.repeatable,
    async plan() {
      const step = oneStep(tool.name, { [TOOL_INPUT_FACT]: caller.prepare ? await caller.prepare(input) : input });
      // With one way to do it, nothing that is remembered of other runs could change the plan.
      const planned = await planProposal(await tools.catalogOf(tool), undefined, step, {
        ...caller.principal,
        context: caller.context,
      });
      planned.run.inputs[TOOL_MARK] = true;
      return planned;
    },
  };
}
