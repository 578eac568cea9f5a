import { setTimeout as sleep } from "node:timers/promises";
import { RumoError } from "../../model/diagnostic.js";
import { type Ask, type Clock, type Driver, type Job, newTransaction } from "../sql/driver.js";
import { closedError, endedTransactionError } from "../sql/errors.js";
import { type BatchOutcome, GroupCommit } from "../sql/group-commit.js";
import { type Asked, LookUps } from "../sql/look-ups.js";
import { perform, type Query, type Work } from "../sql/work.js";
import type { Connection } from "./connection.js";
import { BUSY_LIMIT_MS, codeOf, isBusy, LONGEST_RETRY_MS, sqliteError, whenFree } from "./errors.js";

/** SQLite's own wait for another connection holds up this thread, so `whenFree` does the waiting. */
const BLOCKING_WAIT_MS = 1;
/** A caller's transaction that takes this long is a piece of some larger work, and the next piece follows at once. */
const LONG_TRANSACTION_MS = 10;

export class SqliteDriver implements Driver {
  readonly dialect = "sqlite";
  private readonly queue = new GroupCommit((jobs) => this.commit(jobs));
  private readonly lookUps = new LookUps((asked) => this.attempt(() => this.answerAll(asked)));
  private syncing = true;
  private givesWayUntil = 0;

  constructor(
    private readonly connection: Connection,
    private readonly path: string,
  ) {
    connection.database.pragma(`busy_timeout = ${BLOCKING_WAIT_MS}`);
  }

  read<Result>(work: (clock: Clock) => Work<Result>): Promise<Result> {
    return this.attempt(() => this.atOneMoment(() => this.connection.perform(work({ now: Date.now(), skew: 0 }))));
  }

  lookUp<Result>(work: Work<Result>): Promise<Result> {
    return perform(work, this.lookUps.ask);
  }

  async now(): Promise<Clock> {
    return { now: Date.now(), skew: 0 };
  }

  write<Result>(job: Job<Result>): Promise<Result> {
    return this.queue.add(job);
  }

  select(query: Query): Promise<unknown> {
    return this.queue.alone(() =>
      this.attempt(() => {
        if (!("sql" in query) || !this.connection.prepared(query.sql).readonly) {
          throw new RumoError("invalid", "INVALID_QUERY", "A select outside a transaction cannot write.");
        }
        return this.connection.answer(query);
      }),
    );
  }

  async transaction<Result>(body: (ask: Ask) => Promise<Result>): Promise<Result> {
    // SQLite keeps no queue of writers, so another connection gets in only if it finds a gap.
    const gapMs = this.givesWayUntil - performance.now();
    if (gapMs > 0) await sleep(gapMs);
    return this.queue.alone(async () => {
      await this.attempt(() => this.begin(true));
      const begunAt = performance.now();
      let isOpen = true;
      let watchdog: NodeJS.Timeout | undefined;
      // A body that awaits the store would wait for itself, and keep every process out for ever.
      const stalled = new Promise<never>((_, reject) => {
        const error = new RumoError("unavailable", "STORE_FAILED", "A transaction stood idle, and was rolled back.");
        watchdog = setTimeout(() => reject(error), BUSY_LIMIT_MS / 2);
      });
      const ask: Ask = async (query) => {
        if (!isOpen) throw endedTransactionError();
        try {
          return this.connection.answer(query);
        } catch (error) {
          // As on PostgreSQL, a failed statement ends the transaction even if the body carries on.
          isOpen = false;
          throw sqliteError(error, this.path);
        } finally {
          watchdog?.refresh();
        }
      };
      try {
        const result = await Promise.race([body(ask), stalled]);
        await ask({ kind: "run", sql: "COMMIT", parameters: [] });
        return result;
      } finally {
        isOpen = false;
        clearTimeout(watchdog);
        this.connection.rollBack();
        const now = performance.now();
        if (now - begunAt > LONG_TRANSACTION_MS) this.givesWayUntil = now + 2 * LONGEST_RETRY_MS;
      }
    });
  }

  /** The log keeps earlier copies of each page until it is emptied. */
  scrub(): Promise<void> {
    return this.queue.alone(() =>
      this.attempt(() => {
        const [result] = this.connection.database.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
        if (result?.busy) throw Object.assign(new Error("The log is in use."), { code: "SQLITE_BUSY" });
      }),
    );
  }

  async close(): Promise<void> {
    await this.queue.close();
    this.connection.database.close();
  }

  private atOneMoment<Result>(reading: () => Result): Result {
    const { connection } = this;
    // A caller's own transaction may be open, and that one touches only its own tables.
    if (connection.database.inTransaction) return reading();
    connection.prepared("BEGIN").run();
    try {
      return reading();
    } finally {
      connection.rollBack();
    }
  }

  /** One transaction takes the file's lock once for all of them. */
  private answerAll(asked: readonly Asked[]): void {
    const answerEach = (): void => {
      for (const { query, resolve, reject } of asked) {
        try {
          resolve(this.connection.answer(query));
        } catch (error) {
          if (isBusy(error)) throw error;
          reject(sqliteError(error, this.path));
        }
      }
    };
    if (asked.length === 1) answerEach();
    else this.atOneMoment(answerEach);
  }

  private async attempt<Result>(action: () => Result): Promise<Result> {
    if (!this.connection.database.open) throw closedError();
    try {
      return await whenFree(action);
    } catch (error) {
      throw sqliteError(error, this.path);
    }
  }

  private async commit(jobs: readonly Job[]): Promise<BatchOutcome> {
    try {
      return await whenFree(() => this.runBatch(jobs));
    } catch (error) {
      const separable = !isBusy(error) && !codeOf(error).startsWith("SQLITE_IOERR_FSYNC");
      return { committed: false, error: sqliteError(error, this.path), separable };
    }
  }

  private runBatch(jobs: readonly Job[]): BatchOutcome {
    this.begin(jobs.some((job) => job.durable));
    try {
      const actions: (() => void)[] = [];
      const transaction = newTransaction({ now: Date.now(), skew: 0 }, actions);
      const results = jobs.map((job) => this.connection.perform(job.work(transaction)));
      this.connection.prepared("COMMIT").run();
      return { committed: true, results, actions };
    } finally {
      this.connection.rollBack();
    }
  }

  private begin(durable: boolean): void {
    const { database } = this.connection;
    if (durable !== this.syncing && !database.memory) {
      // This pragma acts when it is prepared, so it cannot be a cached statement.
      database.exec(durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
      this.syncing = durable;
    }
    this.connection.prepared("BEGIN IMMEDIATE").run();
  }
}
