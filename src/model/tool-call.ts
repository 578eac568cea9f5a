/** The one fact that a governed tool takes, and the one that it provides. */
export const TOOL_INPUT_FACT = "input";
export const TOOL_RESULT_FACT = "tool:result";

/** An input that marks a run as one call of a governed tool. */
export const TOOL_MARK = "$tool";

/** Where the store files a run that an agent's call started. `calls/protocol.ts` defines the words. */
export interface CallFiling {
  /** Names the governed tool, for a run that only a process with that tool can drive. */
  tool?: string | undefined;
  lane?: string | undefined;
  /** No two runs have the same place in one series. */
  place?: { series: string; ordinal: number } | undefined;
}

/** An earlier write that its tool answered with an error, and that a new run is meant to replace. */
export interface Correction {
  runId: string;
  /** The `reviewsFingerprint` of that run when the new one began. */
  fingerprint: string;
  error: string;
}
