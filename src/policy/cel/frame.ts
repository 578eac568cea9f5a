import type { Facts } from "../../model/facts.js";
import type { HttpReply } from "../../model/failure.js";
import type { Principal } from "../../model/principal.js";

export interface Scope {
  facts: Facts;
  principal: Principal;
  now: number;
  result?: unknown;
  response?: HttpReply;
  plan?: unknown;
  item?: unknown;
  /** A batch's inputs, and their idempotency keys. */
  inputs?: unknown;
  keys?: unknown;
  /** The call's own, in the templates of a write's handler. */
  idempotencyKey?: string;
  /** What a tool threw or answered, in its `refusedWhen`. */
  error?: unknown;
  /** In a write's guards. Absent until they have been looked up. */
  totals?: Readonly<Record<string, number>> | undefined;
  /** Only templates may read it. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** About one unit for each operation in a loop, each element visited and each 16 characters handled. */
export const MAX_COST = 5_000_000;

/** Ends an evaluation outright: unlike an unknown, `||` cannot absorb it. */
export class TooCostly extends Error {}

/** The state of one evaluation. */
export class Frame {
  readonly scope: Scope;
  readonly pending: ReadonlySet<string> | undefined;
  /** The values of comprehension variables, by depth. */
  readonly locals: unknown[] = [];
  /** Set once a duration or a type is put in a list or map, so that the result needs converting. */
  holdsOpaque = false;
  #cost = 0;

  constructor(scope: Scope, pending: ReadonlySet<string> | undefined) {
    this.scope = scope;
    this.pending = pending;
  }

  charge(units: number): void {
    this.#cost += units;
    if (this.#cost > MAX_COST) throw new TooCostly(`it takes more than ${MAX_COST} operations`);
  }

  chargeText(length: number): void {
    this.charge(length / 16);
  }
}

export type Evaluator = (frame: Frame) => unknown;
