import type { Run } from "../model/run.js";
import type { OfferedTool } from "./model-turn.js";

export type ChatRole = "planner" | "executor";

export interface ToolAnswer {
  body: unknown;
  /** Why the call did not succeed, in a sentence. */
  problem?: string | undefined;
  runId?: string | undefined;
  /** The answer tells how that run ended. */
  hasEnded?: boolean | undefined;
}

/** A call's `key` stays the same across restarts, so a call that is made again finds its run. */
export interface Toolbox {
  /** What is offered is only a hint to the model. Policy judges whatever it calls. */
  offered(role: ChatRole): OfferedTool[];
  call(name: string, input: unknown, key: string): Promise<ToolAnswer | { waiting: Run }>;
  /** Ends a call that the person has moved on from, and says what became of it. */
  withdraw(name: string, input: unknown, key: string): Promise<ToolAnswer>;
}

export function refusedAnswer(code: string, message: string): ToolAnswer {
  return { body: { error: { code, message } }, problem: message };
}
