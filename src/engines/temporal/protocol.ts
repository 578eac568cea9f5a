/** What passes through Temporal. Its histories keep these names and shapes, and hold nothing but ids and times. */

export const RUN_WORKFLOW = "rumoRun";
export const GROUP_WORKFLOW = "rumoGroup";

/** It has no arguments: it only says that the store is worth a look. */
export const WAKE_SIGNAL = "wake";

export interface RunReference {
  tenant: string;
  runId: string;
}

/** Runs that take one turn each, side by side on one worker. */
export interface RunGroup {
  tenant: string;
  runIds: string[];
  /** The id of the record in the store through which more runs can join. */
  roster?: string;
}

/** Where a turn left the run. */
export type TurnResult =
  | { run: "ended" }
  /** For a person. */
  | { run: "waiting" }
  | { run: "sleeping"; forMs: number }
  /** It could not be driven just now: another process owns it, this worker lacks its goal or has no room, or the store is down. */
  | { run: "blocked" };

export interface Activities {
  takeTurn(run: RunReference): Promise<TurnResult>;
  /** Fails unless each run has had its turn, and a workflow of its own if it needs another. */
  takeTurns(group: RunGroup): Promise<void>;
}
