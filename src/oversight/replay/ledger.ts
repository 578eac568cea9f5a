import type { Database, Statement } from "better-sqlite3";
import { sha256 } from "../../model/digest.js";
import type { Claim, TotalWindow } from "../../model/total.js";
import { windowEnd } from "../../planner/time/window.js";
import { keyOf } from "../../runtime/totals/recall.js";
import { Agenda, type Instant, isBefore } from "./scratch.js";
import type { Mark, Sending } from "./sendings.js";

/** What is used of a total under the tried catalog, and how much more that is than the running system had counted. */
export interface Balance {
  used: number;
  extra: number;
  /** How much lower and higher it may be, through writes whose fate is unknown. */
  less: number;
  more: number;
}

const EMPTY: Balance = { used: 0, extra: 0, less: 0, more: 0 };

/** While a write is in its totals, if it does not leave their windows first. */
export interface Span {
  /** Each time that it is sent `again`, it takes that date. */
  from: Instant & { again?: readonly Mark[] };
  until?: Instant | undefined;
}

/** A write is sent after it is asked for, whatever the clock did meanwhile. */
export function spanOf({ from, until }: Sending, { at, run }: Instant): Span {
  return { from: { ...from, at: Math.max(from.at, at), run }, until: until && { ...until, run } };
}

type Subject = Pick<Claim, "id" | "by">;
type Posting = [key: string, used: number, extra: number, less: number, more: number];

/** The balance of each total and each `by`, as the time of a replay passes. */
export class Ledger {
  readonly #postings: Agenda<Posting>;
  readonly #post: Statement<Posting>;
  readonly #read: Statement<[string], Balance>;

  constructor(scratch: Database) {
    scratch.exec("CREATE TABLE balances (key PRIMARY KEY, used, extra, less, more) WITHOUT ROWID");
    this.#postings = new Agenda(scratch, "postings");
    this.#read = scratch.prepare("SELECT used, extra, less, more FROM balances WHERE key = ?");
    this.#post = scratch.prepare(`INSERT INTO balances VALUES (?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET used = used + excluded.used, extra = extra + excluded.extra,
      less = less + excluded.less, more = more + excluded.more`);
  }

  /** Time only moves on. */
  balance(subject: Subject, now: Instant): Balance {
    for (const posting of this.#postings.due(now)) this.#post.run(...posting);
    return this.#read.get(digestOf(subject)) ?? EMPTY;
  }

  add(subject: Subject, window: TotalWindow, change: Partial<Balance>, { from, until }: Span): void {
    const { used, extra, less, more } = { ...EMPTY, ...change };
    if (used === 0 && extra === 0 && less === 0 && more === 0) return;
    const key = digestOf(subject);
    let start: Instant = from;
    for (const again of [...(from.again ?? []), undefined]) {
      const next = again && { ...again, at: Math.max(again.at, start.at), run: from.run };
      const expiry = { at: windowEnd(window, start.at), run: 0, position: 0 };
      const end = sooner(sooner(expiry, until), next);
      if (isBefore(start, end)) {
        this.#postings.add(start, [key, used, extra, less, more]);
        this.#postings.add(end, [key, -used, -extra, -less, -more]);
      }
      start = next ?? start;
    }
  }
}

function sooner(one: Instant, other: Instant | undefined): Instant {
  return other !== undefined && isBefore(other, one) ? other : one;
}

/** So that no customer's id reaches the temporary file. */
function digestOf(subject: Subject): string {
  return sha256(keyOf(subject)).slice(0, 32);
}
