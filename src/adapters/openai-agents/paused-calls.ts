import { type Agent, type RunContext, RunToolApprovalItem } from "@openai/agents";
import type { ToolNotice } from "../../calls/notice.js";
import { RumoError } from "../../model/diagnostic.js";
import type { AwaitedRun } from "../governor.js";
import type { Requester } from "../requester.js";

export type RunNotice = ToolNotice & { runId: string };

/** A call that has interrupted its run. */
export interface PausedCall {
  callId: string;
  /** As the model wrote them. */
  args: unknown;
  thread: string | undefined;
  requester: Requester;
  /** Absent while it waits for the tool's own `needsApproval`, and so has not been made. */
  awaits?: Awaits;
}

export interface Awaits extends AwaitedRun {
  /** As it was judged, encoded. A schema may not give the same twice. */
  input: string;
  /** `state.approve` covers the confirmation that this names, and no later one. */
  notice: RunNotice;
  /** The approval in the state is Rumo's, which lets the SDK go on. It is not the user's. */
  isReleased?: boolean;
}

const ID = "paused";

/**
 * One tool's paused calls, kept inside the run's state so that they reach the process that resumes it. A state has no room
 * for a library's data but its answers to approvals, so they are kept as the message of an answer for a tool that no agent has.
 */
export class PausedCalls {
  readonly #runContext: RunContext;
  readonly #holder: string;

  constructor(runContext: RunContext, tool: string) {
    this.#runContext = runContext;
    this.#holder = `rumo:${tool}`;
  }

  get all(): PausedCall[] {
    return JSON.parse(this.#runContext.getRejectionMessage(this.#holder, ID) ?? "[]");
  }

  find(callId: string | undefined, args: unknown): PausedCall | undefined {
    return findIn(this.all, callId, args);
  }

  /** Takes one call back from the state that was saved, if reading that has dropped it. */
  restore(agent: Agent, callId: string, args: unknown, saved: string): void {
    if (this.find(callId, args) !== undefined) return;
    const { context }: { context: ReturnType<RunContext["toJSON"]> } = JSON.parse(saved);
    const call = findIn(JSON.parse(context.approvals[this.#holder]?.messages?.[ID] ?? "[]"), callId, args);
    if (call !== undefined) this.put(agent, call);
  }

  put(agent: Agent, call: PausedCall): void {
    this.#save(agent, [...this.all.filter(({ callId }) => callId !== call.callId), call]);
  }

  remove(agent: Agent, { callId }: Pick<PausedCall, "callId">): void {
    this.#save(
      agent,
      this.all.filter((call) => call.callId !== callId),
    );
  }

  #save(agent: Agent, calls: readonly PausedCall[]): void {
    const item = new RunToolApprovalItem({ type: "hosted_tool_call", id: ID, name: this.#holder }, agent);
    this.#runContext.rejectTool(item, { message: JSON.stringify(calls) });
  }
}

/** Providers reuse ids, so the arguments must be the same too. */
function findIn(calls: readonly PausedCall[], callId: string | undefined, args: unknown): PausedCall | undefined {
  return calls.find((call) => call.callId === callId && JSON.stringify(call.args) === JSON.stringify(args));
}

export function pauseNotFound(tool: string, callId: string): RumoError {
  const message = `This state has lost Rumo's record of the paused call "${callId}" of "${tool}", which may have been carried out. Nothing was done. Resume the state as it was saved.`;
  return new RumoError("invalid", "PAUSE_NOT_FOUND", message);
}

/** What `state.approve` or `state.reject` said of a call. `isToolApproved` would miss a tool in a namespace. */
export function answerInState(
  runContext: RunContext,
  toolName: string,
  callId: string,
): "approved" | "rejected" | undefined {
  const record = runContext.toJSON().approvals[toolName];
  const answers = ["rejected", "approved"] as const;
  const ofThisCall = answers.find((answer) => [record?.[answer]].flat().includes(callId));
  return ofThisCall ?? answers.find((answer) => record?.[answer] === true);
}
