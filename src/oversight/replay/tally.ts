import { isDeepStrictEqual } from "node:util";
import type { ChangedDecision, Difference, Outcome, ReplayReport, Ruling } from "./report.js";

/** Which decision was replayed. */
export interface Subject {
  at: number;
  runId: string;
  user: string;
  capabilityId: string;
}

/** Counts equal things. There are as many kinds as a catalog has rules and capabilities, however long the record. */
class Counts<Kind> {
  readonly #byText = new Map<string, { kind: Kind; count: number }>();

  add(kind: Kind, count = 1): void {
    const text = JSON.stringify(kind);
    const entry = this.#byText.get(text) ?? { kind, count: 0 };
    entry.count += count;
    this.#byText.set(text, entry);
  }

  mostFrequentFirst(): { kind: Kind; count: number }[] {
    return [...this.#byText.values()].sort((a, b) => b.count - a.count);
  }
}

/** Gathers a report. It keeps the first `limit` changed decisions, and only counts the rest. */
export class Tally {
  readonly #limit: number;
  readonly #changed: ChangedDecision[] = [];
  readonly #differences = new Counts<Difference>();
  readonly #missing = new Counts<{ capabilityId: string; values: readonly string[] }>();
  #judged = 0;
  #omitted = 0;
  #unknown = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add({ at, runId, user, capabilityId }: Subject, was: Ruling, now: Outcome): void {
    this.#judged++;
    if ("missing" in now) {
      this.#unknown++;
      this.#missing.add({ capabilityId, values: now.missing });
      return;
    }
    if (was.verdict === now.verdict && isDeepStrictEqual(was.roles, now.roles)) return;
    const roles = was.roles.length + now.roles.length > 0 && { roles: { was: was.roles, now: now.roles } };
    const difference = { capabilityId, was: was.verdict, now: now.verdict, rules: now.rules, ...roles };
    this.#differences.add(difference);
    const reason = now.reason !== undefined && { reason: now.reason };
    if (this.#changed.length >= this.#limit) this.#omitted++;
    else this.#changed.push({ at: new Date(at).toISOString(), runId, user, ...difference, ...reason });
  }

  /** Denials of a flood that were only counted. Not even their capabilities are on record. */
  addFolded(count: number): void {
    if (count === 0) return;
    this.#judged += count;
    this.#unknown += count;
    this.#missing.add({ capabilityId: "*", values: ["(folded)"] }, count);
  }

  report(): Omit<ReplayReport, "uncounted"> {
    return {
      judged: this.#judged,
      // A write that waited is added once it has been sent.
      changed: this.#changed.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
      omitted: this.#omitted,
      summary: this.#differences.mostFrequentFirst().map(({ kind, count }) => ({ ...kind, decisions: count })),
      unknown: this.#unknown,
      missing: this.#missing.mostFrequentFirst().map(({ kind, count }) => ({ ...kind, decisions: count })),
    };
  }
}
