import type { Random } from "./random.js";

export const FAULT_KINDS = ["crash", "read", "write", "outside", "interference", "approval"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

const RATES: Record<FaultKind, number> = {
  crash: 0.015,
  read: 0.06,
  write: 0.35,
  outside: 0.02,
  interference: 0.015,
  approval: 0.5,
};

/** Each seed switches on only some kinds of fault, so that no kind crowds the others out. They stop when spent. */
export class Faults {
  private readonly random: Random;
  private readonly kinds: ReadonlySet<FaultKind>;
  private left: number;

  constructor(random: Random) {
    this.random = random;
    this.kinds = new Set(random.some(FAULT_KINDS, 0.7));
    this.left = random.between(1, 24);
  }

  /** `weight` makes a moment more or less likely than others of its kind. */
  strikes(kind: FaultKind, weight = 1): boolean {
    if (this.left === 0 || !this.kinds.has(kind) || !this.random.chance(RATES[kind] * weight)) return false;
    this.left--;
    return true;
  }
}
