import type { TotalQuestion, TotalStanding } from "../../model/total.js";
import type { Count } from "../../runtime/protocol.js";
import { keyOf } from "../../runtime/totals/recall.js";

type Part = NonNullable<TotalStanding["parts"]>[number];

/** The totals of one case: what it says that other writes have used, and its own writes. */
export class Ledger {
  readonly #given: Readonly<Record<string, number>>;
  readonly #startedAt: number;
  /** By total and `by`, then by step. */
  readonly #entries = new Map<string, Map<string, Part>>();
  readonly #claims = new Map<string, Count["claims"]>();

  /** What is given counts as used when the case starts, and for whomever a total is kept. */
  constructor(given: Readonly<Record<string, number>>, startedAt: number) {
    this.#given = given;
    this.#startedAt = startedAt;
  }

  add(counts: readonly Count[]): void {
    for (const { stepId, at, claims } of counts) {
      for (const earlier of this.#claims.get(stepId) ?? []) this.#entries.get(keyOf(earlier))?.delete(stepId);
      this.#claims.set(stepId, claims);
      for (const claim of claims) {
        const entries = this.#entries.get(keyOf(claim)) ?? new Map<string, Part>();
        this.#entries.set(keyOf(claim), entries.set(stepId, [at, claim.adds]));
      }
    }
  }

  standingOf(question: TotalQuestion): TotalStanding {
    const { id, from } = question;
    const given: Part[] = Object.hasOwn(this.#given, id) ? [[this.#startedAt, this.#given[id] ?? 0]] : [];
    const parts = [...given, ...(this.#entries.get(keyOf(question))?.values() ?? [])].filter(([at]) => at >= from);
    return { used: parts.reduce((sum, [, amount]) => sum + amount, 0), parts };
  }
}
