import type { Claim, StepTotal, TotalQuestion, TotalStanding } from "../../model/total.js";
import { windowEnd, windowStart } from "../../planner/time/window.js";
import type { Input } from "../protocol.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";

/** A figure that is older than this stops no write. */
const FIRM_FOR_MS = 1000;

export interface Known {
  /** With what this run has added since. */
  used: number;
  /** The start of the window that was asked about. */
  from: number;
  /** When each part of it leaves the window, soonest first. Only a second look brings this. */
  leaving: readonly (readonly [at: number, amount: number])[];
  /** Until when it is good enough to deny a write, or to ask a person. */
  firmUntil: number | undefined;
}

type Subject = Pick<Claim, "id" | "by">;

export function keyOf({ id, by }: Subject): string {
  return `${id.length} ${id}${by}`;
}

/**
 * What a session has learnt of totals. Any figure will do to let a write go, since the store judges it again in the
 * commit of its intent. Only a firm one may stop it. No write of the run takes from a total while that is being looked up.
 */
export class Recall {
  readonly #known = new Map<string, Known>();
  readonly #wanted = new Map<string, { total: StepTotal; by: string }>();
  /** The looks under way. Each says whether its answer will still be current. */
  readonly #asked = new Map<string, boolean>();
  readonly #seen = new Set<string>();
  readonly #waiting = new Set<Track>();
  /** Time spent on looks in detail ages no figure, or those of a long list would never all be firm at once. */
  #lookingMs = 0;

  get isWanting(): boolean {
    return this.#wanted.size > 0;
  }

  /** How many tracks wait for a figure. */
  get waiting(): number {
    return this.#waiting.size;
  }

  known(subject: Subject): Known | undefined {
    return this.#known.get(keyOf(subject));
  }

  isFirm(subject: Subject, now: number): boolean {
    return now - this.#lookingMs <= (this.known(subject)?.firmUntil ?? Number.NEGATIVE_INFINITY);
  }

  /** The track is woken when a look ends, and wants the figure again if that was another look. */
  want(total: StepTotal, by: string, track: Track): void {
    const key = keyOf({ id: total.id, by });
    this.#waiting.add(track);
    if (!this.#asked.has(key)) this.#wanted.set(key, { total, by });
  }

  add(claims: readonly Claim[] = []): void {
    for (const claim of claims) {
      const known = this.known(claim);
      if (known !== undefined) known.used += claim.adds;
    }
  }

  forget(subjects: readonly Subject[] = []): void {
    for (const key of subjects.map(keyOf)) {
      this.#known.delete(key);
      if (this.#asked.has(key)) this.#asked.set(key, false);
    }
  }

  forgetAll(): void {
    this.#known.clear();
    for (const key of this.#asked.keys()) this.#asked.set(key, false);
  }

  /** Asks the engine for all that is wanted, at once. */
  ask(session: Session): void {
    if (!this.isWanting || session.suspended) return;
    const wanted = [...this.#wanted];
    this.#wanted.clear();
    const questions = wanted.map(([key, { total, by }]): TotalQuestion => {
      this.#asked.set(key, true);
      this.#known.delete(key);
      return { id: total.id, by, from: windowStart(total, session.now), inDetail: this.#seen.has(key) };
    });
    const askedAt = session.now;
    const take = (standings: readonly TotalStanding[]): void => {
      if (questions.some(({ inDetail }) => inDetail)) this.#lookingMs += Math.max(0, session.now - askedAt);
      const firmUntil = session.now - this.#lookingMs + FIRM_FOR_MS;
      wanted.forEach(([key, { total }], index) => {
        const standing = this.#asked.get(key) ? standings[index] : undefined;
        if (standing !== undefined)
          this.#known.set(key, knownOf(standing, total, askedAt, this.#seen.has(key) ? firmUntil : undefined));
        this.#asked.delete(key);
        this.#seen.add(key);
      });
      for (const track of this.#waiting) session.state.dirty.add(track);
      this.#waiting.clear();
    };
    session.ask((ticket) => ({ type: "recall", ticket, questions }), {
      steps: [],
      write: false,
      answer: (input: Input) => take(input.type === "recalled" ? input.standings : []),
      onDrop: () => take([]),
    });
  }
}

function knownOf(
  { used, parts = [] }: TotalStanding,
  total: StepTotal,
  askedAt: number,
  firmUntil: number | undefined,
): Known {
  const leaving = parts.map(([at, amount]) => [windowEnd(total, at), amount] as const);
  return { used, from: windowStart(total, askedAt), leaving, firmUntil };
}
