/**
 * What a governed tool must know of a run, and the SDK does not tell a tool: the input that it starts with, which is
 * announced before any tool is asked for, and the state that it resumes. So `Runner.run` is wrapped, once.
 */
import * as sdk from "@openai/agents";
import { getFunctionToolDisplayName, getToolCallDisplayName } from "@openai/agents/utils";
import { isRecord } from "../../model/facts.js";
import { Transcripts } from "./conversation.js";
import { parsed } from "./input.js";
import { PausedCalls } from "./paused-calls.js";
import { copiesOf } from "./sdk-copies.js";

export type State = sdk.RunState<unknown, sdk.Agent>;

/** The mark of a governed tool. */
export const BEFORE_RESUMING = Symbol("rumo.beforeResuming");

export type MarkedTool = sdk.FunctionTool & {
  [BEFORE_RESUMING](state: State, interruption: sdk.RunToolApprovalItem): Promise<void>;
};

export const transcripts = new Transcripts();
const followed = new WeakSet<object>();

export function followRuns(): void {
  for (const { Runner, RunState } of copiesOf("@openai/agents", sdk)) {
    if (!isFirstSight(Runner)) continue;
    const { run } = Runner.prototype;
    async function followedRun(this: sdk.Runner, ...args: unknown[]): Promise<unknown> {
      if (isFirstSight(this)) transcripts.listenTo(this);
      const [, input] = args;
      if (isRecord(input) && typeof input.getInterruptions === "function") await resuming(input as unknown as State);
      return Reflect.apply(run, this, args);
    }
    Object.assign(Runner.prototype, { run: followedRun });
    keepPauses(RunState);
  }
}

/** A state that is read into a given context loses its approvals to that one's, and the paused calls are among them. */
function keepPauses(RunState: typeof sdk.RunState): void {
  const { fromStringWithContext: read } = RunState;
  async function fromStringWithContext(this: unknown, ...args: Parameters<typeof read>): Promise<State> {
    const [, saved] = args;
    const state: State = await Reflect.apply(read, this, args);
    for (const { agent, rawItem } of state.getInterruptions()) {
      if (rawItem.type !== "function_call") continue;
      const tool = governedToolOf(agent, rawItem);
      if (tool === undefined) continue;
      new PausedCalls(state._context, tool.name).restore(agent, rawItem.callId, parsed(rawItem.arguments), saved);
    }
    return state;
  }
  Object.assign(RunState, { fromStringWithContext });
}

async function resuming(state: State): Promise<void> {
  transcripts.resume(state);
  for (const interruption of state.getInterruptions()) {
    const { agent, rawItem } = interruption;
    // An agent that is used as a tool resumes its own run.
    if (agent === state.currentAgent) await governedToolOf(agent, rawItem)?.[BEFORE_RESUMING](state, interruption);
  }
}

/**
 * For a tool whose `needsApproval` is a function, the SDK interrupts a call whose arguments are no JSON object, and does
 * not ask the tool. Approving it as the SDK first looks at it gets the model the usual error. It can call nothing.
 */
export function passUnreadableCalls(runContext: sdk.RunContext): void {
  type Item = sdk.RunToolApprovalItem["rawItem"];
  const context = runContext as { _validateToolInvocation?(agent: sdk.Agent, key: string, item: Item): unknown };
  const validate = context._validateToolInvocation?.bind(runContext);
  if (validate === undefined || !isFirstSight(runContext)) return;
  const value: typeof validate = (agent, key, item) => {
    const isUnreadable = item.type === "function_call" && !isRecord(parsed(item.arguments));
    if (isUnreadable && governedToolOf(agent, item) !== undefined && isFirstSight(item))
      runContext.approveTool(new sdk.RunToolApprovalItem(item, agent, getToolCallDisplayName(item), key));
    return validate(agent, key, item);
  };
  Object.defineProperty(runContext, "_validateToolInvocation", { value });
}

function governedToolOf({ tools }: sdk.Agent, item: sdk.RunToolApprovalItem["rawItem"]): MarkedTool | undefined {
  if (item.type !== "function_call") return undefined;
  return tools.find(
    (tool): tool is MarkedTool =>
      BEFORE_RESUMING in tool && getFunctionToolDisplayName(tool) === getToolCallDisplayName(item),
  );
}

function isFirstSight(thing: object): boolean {
  if (followed.has(thing)) return false;
  followed.add(thing);
  return true;
}
