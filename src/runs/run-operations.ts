import type { JournalEvent, RunEvent } from "../model/events.js";
import type { PlanningResult } from "../model/planning.js";
import type { Run, RunSummary, Trigger } from "../model/run.js";
import type {
  AnswerOptions,
  ApproveOptions,
  CancelOptions,
  EraseOptions,
  Identity,
  ListOptions,
  PlanOptions,
  RejectOptions,
  ResumeOptions,
  RunOptions,
  SettleOptions,
  SignalOptions,
} from "../operations/options.js";

/** An event of a run that this process drives, once it is on disk. */
export type EventListener = (event: RunEvent, run: { tenant: string; runId: string }) => void;

/** Planning a goal and carrying its run through. A refused action rejects with a `RumoError`. */
export interface RunOperations {
  /** Calls no handler and creates no file. */
  plan(goal: string, options?: PlanOptions): Promise<PlanningResult>;
  /** With no plan it rejects with a `NoPlanError`, and no run is stored. */
  run(goal: string, options?: RunOptions): Promise<Run>;
  approve(runId: string, options: ApproveOptions): Promise<Run>;
  reject(runId: string, options?: RejectOptions): Promise<Run>;
  resume(runId: string, options?: ResumeOptions): Promise<Run>;
  cancel(runId: string, options?: CancelOptions): Promise<Run>;
  signal(runId: string, trigger: Trigger, options?: SignalOptions): Promise<Run>;
  answer(runId: string, options: AnswerOptions): Promise<Run>;
  settle(runId: string, options: SettleOptions): Promise<Run>;

  runs(options?: ListOptions): Promise<{ runs: RunSummary[]; next?: string }>;
  show(runId: string, options?: Identity): Promise<Run>;
  events(runId: string, options?: Identity & { after?: number }): Promise<{ events: readonly JournalEvent[] }>;
  /** `conversations` counts those of `rumo chat` that went with the runs, if any did. */
  erase(options: EraseOptions): Promise<{ erased: readonly string[]; conversations?: number }>;

  /** Returns the way to stop listening. */
  subscribe(listener: EventListener): () => void;
  /** Aborts reads, lets writes in flight end, and leaves unfinished runs resumable. */
  close(): Promise<void>;
}
