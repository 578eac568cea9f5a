import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import type { PlannedRun } from "../operations/context.js";
import type { Conversation } from "./conversation.js";

/** Who makes a call, and from where. An adapter fills it in from its framework. */
export interface Caller {
  /** Always an agent. */
  principal: Principal;
  /** The conversation's id. */
  scope?: string | undefined;
  /** What the caller's messages show, if it passes them. */
  conversation?: Conversation | undefined;
  /** An ended run of this very call, which is meant to happen again. */
  repeatOf?: string | undefined;
  /** From a caller that stores each call before making it: it names this one call for good, and finds its run again. */
  key?: string | undefined;
  /** Where a framework has stored this call, which it may make again to resume or to retry. It then finds its own run. */
  storedAs?: string | undefined;
  /** The run that this very call was told to wait for. It starts nothing. `isRepeat`: another call has that run's result. */
  resumes?: { runId: string; isRepeat: boolean } | undefined;
  /** The chat whose plan binds the call. */
  chat?: string | undefined;
  /** Aborted when the caller has stopped listening, and so is not told the ending. */
  signal?: AbortSignal | undefined;
  /** Asks a person about the run's open confirmation. Nothing leaves the call waiting. */
  ask?: ((run: Run & Required<Pick<Run, "confirmation">>) => Promise<Decision | undefined>) | undefined;
}

export interface Decision {
  approves: boolean;
  by: { user: string; roles?: readonly string[] | undefined };
}

/** One use of a tool by an agent. */
export interface Call extends Caller {
  /** The tool's name, as the model knows it. */
  tool: string;
  /** For a governed tool: its name with its origin, by which a process knows that it has it. */
  toolId?: string | undefined;
  /** For any other tool: the servers that it may write to. */
  origin?: string | undefined;
  input: unknown;
  isRead?: boolean | undefined;
  repeatable?: boolean | undefined;
  /** For a governed tool: its settings say `untrusted: false`. */
  isTrusted?: boolean | undefined;
  /** What format 1 took for its tool and its input, where that differs. */
  former?: { tool: string; input?: unknown } | undefined;
  /** Plans the run that would carry it out. It rejects if that is denied. */
  plan(): Promise<PlannedRun>;
  /** Hears of a run just before it is started or joined. */
  onRun?(runId: string): void;
  /** Lets the callers that wait for one run share one question. */
  askOnce?(runId: string, ask: () => Promise<Run>): Promise<Run>;
}

export interface Reached {
  run: Run;
  /** An earlier call started this run. */
  isRepeat: boolean;
  /** The run's place in its series, if it has one. */
  ordinal?: number | undefined;
}

export type Outcome =
  | Reached
  /** The id of the run in doubt that stands in its way. Nothing was started. */
  | { blockedBy: string };
