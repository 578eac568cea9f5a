export const PERIODS = ["day", "week", "month"] as const;

/** The stretch of time over which a total is kept: the last `withinMs`, or the calendar's current `period`. */
export interface TotalWindow {
  withinMs?: number | undefined;
  period?: (typeof PERIODS)[number] | undefined;
  timeZone?: string | undefined;
}

/** A running sum or count of writes, which policy and guards can read. */
export interface Total extends TotalWindow {
  id: string;
  /** Ids or globs of the capabilities and tools whose writes it counts. */
  of: readonly string[];
  /** An expression for what a write adds. Without it, each adds 1. */
  sum?: string | undefined;
  /** An expression for what it is kept for, such as a customer. Without it, the tenant. */
  by?: string | undefined;
  /** The actions that a policy names while it reads this total. */
  readBy?: readonly string[] | undefined;
}

/** A total as one write meets it. Its expressions read that capability's inner names. */
export interface StepTotal extends TotalWindow, Pick<Total, "id" | "sum" | "by"> {
  /** False where the write's rules only read it. */
  counts: boolean;
}

/** What one write asks of one total. */
export interface Claim {
  id: string;
  /** Empty for a total of the whole tenant. */
  by: string;
  adds: number;
}

/** A claim, and how much of its total other writes had used when it was judged. Rules see `used + adds`. */
export interface TotalUse extends Claim {
  used: number;
  /** Its `by` or its `sum` reads a sensitive fact. */
  sensitive?: true | undefined;
  /** It is why the write is denied, or needs a confirmation. */
  binds?: true | undefined;
  /** With `binds`: when enough will have left the window. Absent if the write is too much by itself. */
  roomAt?: number | undefined;
}

/** A total as a confirmation shows it. Sensitive figures are left out. */
export interface TotalView {
  id: string;
  by?: string;
  used?: number;
  adds?: number;
  /** It is why a confirmation is needed. */
  binds?: true;
  /** ISO 8601. */
  roomAt?: string;
  /** All of this in a sentence. */
  text: string;
}

/** Asks how much of a total is used, by the writes made at `from` or later. */
export interface TotalQuestion extends Pick<Claim, "id" | "by"> {
  from: number;
  /** The answer is to have its `parts`. */
  inDetail?: boolean;
}

export interface TotalStanding {
  used: number;
  /** When it was used, oldest first. Where there are many writes, the last part stands for all the later ones. */
  parts?: readonly (readonly [at: number, amount: number])[];
}
