import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient } from "pg";
import { sha256 } from "../../model/digest.js";
import type { Ask, Clock, Driver, Job } from "../sql/driver.js";
import { closedError, endedTransactionError } from "../sql/errors.js";
import { type BatchOutcome, GroupCommit } from "../sql/group-commit.js";
import type { Query, Work } from "../sql/work.js";
import { runJobs } from "./batch.js";
import { Connection } from "./connection.js";
import { isStatementError, lostRace, type Place, postgresError } from "./errors.js";

const READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
const WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED";
const NO_FSYNC = "SET LOCAL synchronous_commit = off";
/** A plan is kept for the life of a connection, and one made while a table was empty would scan it ever after. */
const BY_INDEX = "SET LOCAL enable_seqscan = off";
const CLOCK = "SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::float8 AS now";
const RACE_ATTEMPTS = 5;

type Scopes = readonly (string | undefined)[];
type Body<Result> = (connection: Connection, clock: Clock) => Promise<Result>;

export class PostgresDriver implements Driver {
  readonly dialect = "postgres";
  private readonly queue = new GroupCommit((jobs) => this.commit(jobs));
  private readonly underWay = new Set<Promise<unknown>>();
  private closed = false;

  constructor(
    private readonly pool: Pool,
    private readonly place: Place,
  ) {}

  read<Result>(work: (clock: Clock) => Work<Result>): Promise<Result> {
    return this.beside([READ, BY_INDEX], (connection, clock) => connection.perform(work(clock)));
  }

  write<Result>(job: Job<Result>): Promise<Result> {
    return this.queue.add(job);
  }

  select(query: Query): Promise<unknown> {
    return this.beside([READ], (connection) => connection.answer(query));
  }

  transaction<Result>(body: (ask: Ask) => Promise<Result>, scope?: string): Promise<Result> {
    let thrown: { error: unknown } | undefined;
    return this.beside([WRITE, ...lockStatements([scope])], async (connection) => {
      let isOpen = true;
      const ask: Ask = async (query) => {
        if (!isOpen) throw endedTransactionError();
        return connection.answer(query).catch((error) => Promise.reject(postgresError(error, this.place)));
      };
      try {
        return await body(ask);
      } catch (error) {
        thrown = { error };
        throw error;
      } finally {
        isOpen = false;
      }
      // The body's own error reaches its caller as it was thrown.
    }).catch((error) => Promise.reject(thrown === undefined ? error : thrown.error));
  }

  /** Deleted rows leave the server's files with its own vacuuming and log rotation. */
  async scrub(): Promise<void> {}

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([this.queue.close(), ...this.underWay]);
    await this.pool.end();
  }

  /** On a connection of its own, beside the group commit. */
  private async beside<Result>(opening: readonly string[], body: Body<Result>): Promise<Result> {
    if (this.closed) throw closedError();
    const result = this.transact(opening, body);
    this.underWay.add(result);
    try {
      return await result;
    } catch (error) {
      throw postgresError(error, this.place);
    } finally {
      this.underWay.delete(result);
    }
  }

  private async commit(jobs: readonly Job[]): Promise<BatchOutcome> {
    const syncing = jobs.some((job) => job.durable) ? [] : [NO_FSYNC];
    const [scopes, shared] = [jobs.map((job) => job.scope), jobs.map((job) => job.sharedScope)];
    const opening = [WRITE, BY_INDEX, ...syncing, ...lockStatements(scopes, shared)];
    for (let attempt = 1; ; attempt++) {
      const actions: (() => void)[] = [];
      const afterCommit = (action: () => void): void => void actions.push(action);
      try {
        const results = await this.transact(opening, (connection, clock) =>
          runJobs(connection, { ...clock, afterCommit }, jobs),
        );
        return { committed: true, results, actions };
      } catch (error) {
        // After a lost connection the commit may have happened, so nothing is sent again.
        if (!lostRace(error) || attempt === RACE_ATTEMPTS) {
          return { committed: false, error: postgresError(error, this.place), separable: isStatementError(error) };
        }
        await sleep(Math.random() * 20 * attempt);
      }
    }
  }

  private async transact<Result>(opening: readonly string[], body: Body<Result>): Promise<Result> {
    const { client, clock } = await this.begin(opening);
    const connection = new Connection(client);
    try {
      const result = await body(connection, clock);
      await connection.finish();
      await connection.send({ text: "COMMIT" });
      client.release();
      return result;
    } catch (error) {
      await client.query("ROLLBACK").then(
        () => client.release(),
        () => client.release(true),
      );
      throw connection.failure ?? error;
    }
  }

  /** A pooled connection may have died unnoticed. Nothing has been written yet, so another can take its place. */
  private async begin(opening: readonly string[]): Promise<{ client: PoolClient; clock: Clock }> {
    for (let spare = this.pool.idleCount; ; spare--) {
      const client = await this.pool.connect();
      const start = performance.now();
      try {
        const results = [await client.query([...opening, CLOCK].join("; "))].flat();
        const now: number = results.at(-1)?.rows[0].now;
        // The answer took time to come back, and `Date.now` rounds down: both err on the early side.
        return { client, clock: { now, skew: now - Date.now() - 1 } };
      } catch (error) {
        client.release(true);
        if (spare <= 0 || isStatementError(error) || performance.now() - start > 1000) throw error;
      }
    }
  }
}

/** Always in one order and before any row, so that these locks cannot deadlock. */
function lockStatements(scopes: Scopes, shared: Scopes = []): string[] {
  const exclusive = new Set(keysOf(scopes));
  return [...new Set([...exclusive, ...keysOf(shared)])]
    .sort()
    .map((key) => `SELECT pg_advisory_xact_lock${exclusive.has(key) ? "" : "_shared"}(${BigInt(`0x${key}`)})`);
}

function keysOf(scopes: Scopes): string[] {
  return [...new Set(scopes)].flatMap((scope) => (scope === undefined ? [] : [sha256(`rumo ${scope}`).slice(0, 15)]));
}
