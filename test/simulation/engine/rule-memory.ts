import type { Pause } from "../../../src/model/pause.js";
import type { TotalQuestion, TotalStanding } from "../../../src/model/total.js";
import type { Clearance } from "../../../src/runtime/clearance.js";
import type { Count } from "../../../src/runtime/protocol.js";

/** The store's totals and pauses. It knows only what the machine's records, and other people, put in. */
export class RuleMemory {
  pauses: readonly Pause[] = [];
  private readonly counts = new Map<string, Count>();

  count(counts: readonly Count[]): void {
    for (const count of counts) this.counts.set(count.stepId, count);
  }

  standing({ id, by, from, inDetail }: TotalQuestion): TotalStanding {
    const parts = [...this.counts.values()].flatMap(({ at, claims }) =>
      claims.filter((claim) => claim.id === id && claim.by === by && at >= from).map(({ adds }) => [at, adds] as const),
    );
    const used = parts.reduce((sum, [, amount]) => sum + amount, 0);
    return inDetail ? { used, parts: parts.sort(([a], [b]) => a - b) } : { used };
  }

  clears({ questions, allows }: Clearance): boolean {
    const used = questions.map((question) => this.standing(question).used);
    return allows(this.pauses, used);
  }
}
