import type { Random } from "./random.js";

export type FaultKind = "crash" | "read" | "write" | "outside" | "interference" | "approval" | "rival" | "pause";

const RATES: Record<FaultKind, number> = {
  crash: 0.015,
  read: 0.06,
  write: 0.35,
  outside: 0.02,
  interference: 0.015,
  approval: 0.5,
  rival: 0.02,
  pause: 0.006,
};

/** Each seed switches on only some kinds of fault, so that no kind crowds the others out. They stop when spent. */
export class FaultBudget<Kind extends string> {
  private readonly random: Random;
  private readonly rates: Readonly<Record<Kind, number>>;
  private readonly kinds: ReadonlySet<string>;
  private left: number;

  constructor(random: Random, rates: Readonly<Record<Kind, number>>, shareOfKinds: number) {
    this.random = random;
    this.rates = rates;
    this.kinds = new Set(random.some(Object.keys(rates), shareOfKinds));
    this.left = random.between(1, 24);
  }

  /** `weight` makes a moment more or less likely than others of its kind. */
  strikes(kind: Kind, weight = 1): boolean {
    if (this.left === 0 || !this.kinds.has(kind) || !this.random.chance(this.rates[kind] * weight)) return false;
    this.left--;
    return true;
  }
}

export class Faults extends FaultBudget<FaultKind> {
  constructor(random: Random) {
    super(random, RATES, 0.7);
  }
}
