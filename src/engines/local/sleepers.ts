import type { Run } from "../../model/run.js";
import type { RunKey, Store } from "../../store/store.js";

/** How often the store is asked whether another process has moved any of them. */
const LOOK_MS = 500;
/** The journal's latest events say which have moved. In case one was missed, so many are also looked up by name, in turn. */
const NAMED_IN_TURN = 100;
const LOOKS_BETWEEN_TURNS = 10;
const MOST_NEW_AT_ONCE = 1000;
/** After a long pause, or beside a flood of events, the rest are found by name. */
const MOST_EVENTS_READ = 50_000;

const ROWS = "SELECT tenant, run_id, status, updated_at FROM runs";

interface Row {
  tenant: string;
  run_id: string;
  status: string;
  updated_at: number;
}

interface Sleeper extends RunKey {
  dueAt: number;
  updatedAt: number;
  wake(): void;
}

/** The sleeping runs that this process waits with. They share one timer and one look at the store, however many they are. */
export class Sleepers {
  /** Those that were looked up longest ago come first. */
  private readonly all = new Set<Sleeper>();
  /** They may have moved before the journal was first looked at for them. */
  private readonly unchecked: Sleeper[] = [];
  /** None is due before this. */
  private earliest = Number.POSITIVE_INFINITY;
  private looks = 0;
  private next: { at: number; timer: NodeJS.Timeout } | undefined;
  private looking: Promise<void> | undefined;
  private lookedAt = 0;
  /** Where the journal ended at the last two looks. On PostgreSQL an event may be committed after a later one. */
  private ends: number[] = [];
  private closed = false;

  constructor(private readonly store: Store) {}

  /** Resolves once the run is due or has moved, or at the close. */
  until({ tenant, runId, wakeAt, updatedAt }: Run): Promise<void> {
    if (this.closed) return Promise.resolve();
    const dueAt = wakeAt === undefined ? 0 : Date.parse(wakeAt);
    return new Promise((wake) => {
      const sleeper = { tenant, runId, dueAt, updatedAt: Date.parse(updatedAt), wake };
      this.all.add(sleeper);
      if (dueAt - Date.now() > LOOK_MS) this.unchecked.push(sleeper);
      this.earliest = Math.min(this.earliest, dueAt);
      this.tickBy(dueAt);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.next?.timer);
    for (const sleeper of this.all) this.wake(sleeper);
    await this.looking;
  }

  private wake(sleeper: Sleeper): void {
    this.all.delete(sleeper);
    sleeper.wake();
  }

  private tickBy(dueAt: number): void {
    const inMs = Math.min(Math.max(dueAt - Date.now(), 1), LOOK_MS);
    const at = performance.now() + inMs;
    if (this.next !== undefined && this.next.at <= at) return;
    clearTimeout(this.next?.timer);
    this.next = { at, timer: setTimeout(() => this.tick(), inMs) };
  }

  private tick(): void {
    this.next = undefined;
    const now = Date.now();
    if (this.earliest <= now) this.wakeDue(now);
    if (this.all.size === 0) return;
    this.tickBy(this.earliest);
    // A timer may come a little early.
    if (this.looking !== undefined || performance.now() - this.lookedAt < LOOK_MS * 0.9) return;
    this.lookedAt = performance.now();
    this.looking = this.look()
      // They sleep on, and meet the failure when they are due.
      .catch(() => undefined)
      .finally(() => {
        this.looking = undefined;
      });
  }

  private wakeDue(now: number): void {
    this.earliest = Number.POSITIVE_INFINITY;
    for (const sleeper of this.all) {
      if (sleeper.dueAt <= now) this.wake(sleeper);
      else this.earliest = Math.min(this.earliest, sleeper.dueAt);
    }
  }

  private async look(): Promise<void> {
    const recent = await this.recentlyMoved();
    const inTurn = ++this.looks % LOOKS_BETWEEN_TURNS === 0 ? this.nextInTurn() : [];
    const named = [...this.unchecked.splice(0, MOST_NEW_AT_ONCE), ...inTurn].map(({ runId }) => runId);
    if (recent.length + named.length === 0) return;
    const rows = await this.store.tables.select<Row>(`${ROWS} WHERE run_id IN (?...)`, [named]);
    const byId = new Map(recent.concat(rows).map((row) => [row.run_id, row]));
    for (const sleeper of this.all) {
      const row = byId.get(sleeper.runId);
      if (row?.tenant !== sleeper.tenant) continue;
      if (row.status !== "RUNNING" || row.updated_at > sleeper.updatedAt) this.wake(sleeper);
    }
  }

  private nextInTurn(): Sleeper[] {
    const named: Sleeper[] = [];
    for (const sleeper of this.all) if (named.push(sleeper) === NAMED_IN_TURN) break;
    for (const sleeper of named) {
      this.all.delete(sleeper);
      this.all.add(sleeper);
    }
    return named;
  }

  private async recentlyMoved(): Promise<Row[]> {
    const { tables } = this.store;
    const [{ last = 0 } = {}] = await tables.select<{ last: number }>("SELECT MAX(sequence) AS last FROM events");
    const [since = last] = this.ends;
    this.ends = [...this.ends.slice(-1), last];
    if (since === last) return [];
    const from = Math.max(since, last - MOST_EVENTS_READ);
    return tables.select<Row>(`${ROWS} WHERE id IN (SELECT run FROM events WHERE sequence > ?)`, [from]);
  }
}
