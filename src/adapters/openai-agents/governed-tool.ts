import type { Agent, FunctionTool, RunContext } from "@openai/agents";
import { getFunctionToolDisplayName } from "@openai/agents/utils";
import { isToolNotice } from "../../calls/notice.js";
import type { Governor } from "../governor.js";
import type { CallOptions } from "../options.js";
import { parsed, type Transcripts } from "./conversation.js";
import { answerInState, PausedCalls } from "./paused-calls.js";
import { ToolCall } from "./tool-call.js";

/** What a tool knows of one run in this process. */
interface RunView {
  agent?: Agent;
  /** By id: the calls between `needsApproval` and `invoke`. */
  begun: Map<string | undefined, { input: string; call: ToolCall }>;
}

export function governedTool(
  governor: Governor<RunContext>,
  transcripts: Transcripts,
  tool: FunctionTool,
): FunctionTool {
  // A notice fits no output schema, and the tool's own `invoke` keeps its time limit, where Rumo sees it pass.
  const {
    outputSchema: _,
    errorFunction: _e,
    timeoutMs: _t,
    timeoutBehavior: _b,
    timeoutErrorFunction: _f,
    ...kept
  } = tool;
  // The SDK files its approvals under the name with its namespace.
  const toolName = getFunctionToolDisplayName(tool) ?? tool.name;
  const views = new WeakMap<RunContext, RunView>();
  const viewOf = (runContext: RunContext): RunView => {
    const view = views.get(runContext) ?? { begun: new Map() };
    views.set(runContext, view);
    return view;
  };
  const begin = (
    runContext: RunContext,
    callId: string | undefined,
    input: unknown,
    onConfirm?: CallOptions["onConfirm"],
  ): ToolCall => {
    const paused = new PausedCalls(runContext, tool.name).find(callId, input);
    const answers = (): ReturnType<Transcripts["answersOf"]> => transcripts.answersOf(runContext);
    return new ToolCall(governor, tool, { runContext, callId, input, answers, paused, onConfirm });
  };

  return {
    ...kept,
    /** The SDK calls this before each step, and when it reads a state. It is all that a tool hears of `state.reject`. */
    async isEnabled(runContext, agent) {
      viewOf(runContext).agent = agent as Agent;
      transcripts.beginStep(runContext, agent as Agent);
      const paused = new PausedCalls(runContext, tool.name);
      for (const { callId, input } of paused.all) {
        if (answerInState(runContext, toolName, callId) !== "rejected") continue;
        const output = await begin(runContext, callId, input, () => false).output({});
        if (isToolNotice(output) && output.rumo === "REJECTED") paused.remove(agent as Agent, { callId });
      }
      return tool.isEnabled(runContext, agent);
    },

    async needsApproval(runContext, input, callId) {
      if (await tool.needsApproval(runContext, input, callId)) return true;
      const { agent, begun } = viewOf(runContext);
      // Guardrails run only after a pause, and by then the call could have been approved and carried out.
      if (tool.inputGuardrails?.length || agent === undefined || callId === undefined) return false;
      const call = begin(runContext, callId, input);
      const notice = await call.waiting();
      if (notice?.runId === undefined) {
        begun.set(callId, { input: JSON.stringify(input), call });
        return false;
      }
      const { runId } = notice;
      new PausedCalls(runContext, tool.name).add(agent, { callId, input, runId, notice, thread: call.thread });
      return true;
    },

    async invoke(runContext, text, details = {}) {
      const { agent, begun } = viewOf(runContext);
      const [callId, input] = [details.toolCall?.callId, parsed(text)];
      const pausedCalls = new PausedCalls(runContext, tool.name);
      const paused = pausedCalls.find(callId, input);
      const earlier = begun.get(callId);
      begun.delete(callId);
      // `state.approve` is the user's own approval of what they were shown, so it meets no role.
      const isApproved = paused !== undefined && answerInState(runContext, toolName, paused.callId) === "approved";
      const asUser: CallOptions["onConfirm"] = ({ confirmation: { roles, fingerprint } }) =>
        roles.length === 0 && fingerprint === paused?.notice.fingerprint ? true : undefined;
      const isBegun = earlier !== undefined && earlier.input === JSON.stringify(input);
      const call = isBegun ? earlier.call : begin(runContext, callId, input, isApproved ? asUser : undefined);
      const output = await call.output(details);
      if (paused !== undefined && agent !== undefined) pausedCalls.remove(agent, paused);
      return output;
    },
  };
}
