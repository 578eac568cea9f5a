export type Verdict = "ALLOW" | "CONFIRM" | "DENY";

/** What the rules said of one step. */
export interface Ruling {
  verdict: Verdict;
  /** The roles that must confirm. With none, `CONFIRM` lets the requester do so. */
  roles: readonly string[];
  /** The policies, or the guard, that decided it. */
  rules: readonly string[];
  /** Why it is denied. It quotes no value. */
  reason?: string | undefined;
  /** With `DENY`: no rule refuses it, but its `skipWhen` is true or its `when` false. */
  passedOver?: "skip" | "branch";
}

/** A step that cannot be judged without these values, which are not on record. */
export interface Undecided {
  missing: readonly string[];
}

export type Outcome = Ruling | Undecided;

/** It turns on the plan that the tried catalog would have made. */
export const NO_PLAN_KNOWN: Undecided = { missing: ["(a plan)"] };

export function isDenied(outcome: Outcome | undefined): outcome is Ruling & { verdict: "DENY" } {
  return outcome !== undefined && "verdict" in outcome && outcome.verdict === "DENY";
}

/** Whether it is denied or unknown. */
export function isAgainst(outcome: Outcome | undefined): boolean {
  return outcome !== undefined && ("missing" in outcome || outcome.verdict === "DENY");
}

/** Of things that stand in a step's way: one denial outweighs all that is unknown. */
export function worstOf(obstacles: readonly (Outcome | undefined)[]): Outcome | undefined {
  return obstacles.find(isDenied) ?? obstacles.find(Boolean);
}

/** How the verdict on a capability differs. `was` and `now` are both `CONFIRM` where only the roles do. */
export interface Difference {
  capabilityId: string;
  was: Verdict;
  now: Verdict;
  /** The policies, or the guard, that decide it now. */
  rules: readonly string[];
  /** Who had to confirm, and who must now. Present if either names a role. */
  roles?: { was: readonly string[]; now: readonly string[] };
}

export interface ChangedDecision extends Difference {
  /** ISO 8601. */
  at: string;
  runId: string;
  user: string;
  /** Why it is denied now. It quotes no value. */
  reason?: string;
}

export interface ReplayReport {
  /** The decisions of the period, the changed and the unknown ones among them. */
  judged: number;
  /** Oldest first, up to `limit`. */
  changed: ChangedDecision[];
  /** How many more changed. */
  omitted: number;
  /** All changes, the omitted ones too, counted by kind. The most frequent come first. */
  summary: (Difference & { decisions: number })[];
  /** How many turn on a value that is not on record. */
  unknown: number;
  /** Which facts those lack, or in brackets what else. The most frequent come first. */
  missing: { capabilityId: string; values: readonly string[]; decisions: number }[];
  /** Totals whose figures may be too low, since the record does not say what these writes add to them. */
  uncounted: { total: string; writes: number }[];
}
