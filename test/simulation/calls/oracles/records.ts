import type { WriteName } from "../world/tools.js";

/** A moment. `tick` orders what happens within one millisecond, and `wallMs` includes the hours that were skipped. */
export interface Moment {
  tick: number;
  ms: number;
  wallMs: number;
}

export type Answer = { value: unknown } | { error: unknown };

/** The ending of a write, in a conversation. A bare result does not name its run. */
export interface Sighting {
  write: Write;
  isNamed: boolean;
}

/** One call of a tool that writes. */
export interface Call {
  name: string;
  user: string;
  scope: string | undefined;
  tool: WriteName;
  amount: number;
  id: string;
  host: string;
  /** The endings that its messages really hold. */
  shown: readonly Sighting[];
  hasLostMessages: boolean;
  repeatOf: string | undefined;
  at: Moment;
  abortedAt?: Moment;
  /** It has been answered, or its process has died. */
  isOver: boolean;
  /** The write that it started. */
  own?: Write;
}

/** A time during which nobody could know whether a write was applied. */
export interface Doubt {
  arose: Moment;
  fromMs: number;
  isSettled: boolean;
}

/** The run that a call started, and what its tool really did. */
export interface Write {
  runId: string;
  call: Call;
  at: Moment;
  /** The process that drove it last. */
  host: string;
  isInTool: boolean;
  effect?: { result: unknown };
  doubts: Doubt[];
  /** A crash or an unclear error gave Rumo reason to doubt it. */
  isSuspect: boolean;
  isAbandoned: boolean;
  isApproved: boolean;
  /** The writes in doubt whose errors its approver was shown. */
  corrects: readonly Write[];
  endedAt?: Moment;
  isCompleted: boolean;
  /** When its ending first left Rumo for a caller who was listening. */
  toldAt?: Moment;
  /** The same, counting a caller who had only just stopped listening. */
  perhapsToldAt?: Moment;
}

export function inSameLane(a: Call, b: Call): boolean {
  return a.user === b.user && a.scope === b.scope && a.tool === b.tool;
}

export function areAlike(a: Call, b: Call): boolean {
  return inSameLane(a, b) && a.amount === b.amount;
}

export function isBefore(earlier: Moment | undefined, later: Moment): boolean {
  return earlier !== undefined && earlier.tick < later.tick;
}

/** It ended, and is known to have changed nothing. */
export function wroteNothing(write: Write): boolean {
  return write.endedAt !== undefined && write.effect === undefined && !write.isAbandoned;
}
