import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { sha256 } from "../../model/digest.js";
import { type Ask, type Clock, type Driver, type Job, newTransaction } from "../sql/driver.js";
import { closedError, endedTransactionError } from "../sql/errors.js";
import { type BatchOutcome, GroupCommit } from "../sql/group-commit.js";
import { type Asked, LookUps } from "../sql/look-ups.js";
import { perform, type Query, type Work } from "../sql/work.js";
import { runJobs } from "./batch.js";
import { ServerClock } from "./clock.js";
import { Connection } from "./connection.js";
import { isStatementError, lostRace, type Place, postgresError } from "./errors.js";
import { SharedReads } from "./shared-reads.js";

const READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
/** Its statements follow without waiting. Should it fail, they find a session that is read-only. */
const WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE";
const NO_FSYNC = "SET LOCAL synchronous_commit = off";
/** The session keeps to indexes. A feature's own queries may have good reason to scan. */
const MAY_SCAN = "SET LOCAL enable_seqscan = on";
const RACE_ATTEMPTS = 5;

type Scopes = readonly (string | undefined)[];
type Body<Result> = (connection: Connection, clock: Clock) => Promise<Result>;

export class PostgresDriver implements Driver {
  readonly dialect = "postgres";
  private readonly queue = new GroupCommit((jobs) => this.commit(jobs));
  private readonly lookUps = new LookUps((asked) => this.beside(() => this.answerAll(asked)));
  private readonly reads = new SharedReads((body) => this.beside(() => this.transact([READ], body)));
  private readonly clock = new ServerClock();
  private readonly underWay = new Set<Promise<unknown>>();
  private closed = false;

  constructor(
    private readonly pool: Pool,
    private readonly place: Place,
  ) {}

  read<Result>(work: (clock: Clock) => Work<Result>): Promise<Result> {
    return this.reads.ask(work);
  }

  lookUp<Result>(work: Work<Result>): Promise<Result> {
    return perform(work, this.lookUps.ask);
  }

  async now(): Promise<Clock> {
    if (!this.clock.isKnown) await this.beside(() => this.connected((connection) => this.clock.read(connection)));
    return this.clock.estimate();
  }

  write<Result>(job: Job<Result>): Promise<Result> {
    return this.queue.add(job);
  }

  select(query: Query): Promise<unknown> {
    return this.beside(() => this.transact([READ, MAY_SCAN], (connection) => connection.answer(query)));
  }

  transaction<Result>(body: (ask: Ask) => Promise<Result>, scope?: string): Promise<Result> {
    let thrown: { error: unknown } | undefined;
    const onceOpen: Body<Result> = async (connection) => {
      // Unlike an operation, this body cannot be started again.
      await connection.settled();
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
    };
    // The body's own error reaches its caller as it was thrown.
    return this.beside(() => this.transact([WRITE, MAY_SCAN, ...lockStatements([scope])], onceOpen)).catch((error) =>
      Promise.reject(thrown === undefined ? error : thrown.error),
    );
  }

  /** Deleted rows leave the server's files with its own vacuuming and log rotation. */
  async scrub(): Promise<void> {}

  async close(): Promise<void> {
    this.reads.send();
    this.closed = true;
    await Promise.allSettled([this.queue.close(), ...this.underWay]);
    await this.pool.end();
  }

  /** On a connection of its own, beside the group commit. */
  private async beside<Result>(action: () => Promise<Result>): Promise<Result> {
    if (this.closed) throw closedError();
    const result = action();
    this.underWay.add(result);
    try {
      return await result;
    } catch (error) {
      throw postgresError(error, this.place);
    } finally {
      this.underWay.delete(result);
    }
  }

  /** With no transaction, so they take one round trip in all, and one that is refused fails alone. */
  private answerAll(asked: readonly Asked[]): Promise<void> {
    return this.connected(async (connection) => {
      const answer = ({ query, resolve, reject }: Asked): Promise<void> =>
        connection.answer(query).then(resolve, (error: unknown) => {
          if (!isStatementError(error)) throw error;
          reject(postgresError(error, this.place));
        });
      await Promise.all(asked.map(answer));
    });
  }

  private async commit(jobs: readonly Job[]): Promise<BatchOutcome> {
    const syncing = jobs.some((job) => job.durable) ? [] : [NO_FSYNC];
    const [scopes, shared] = [jobs.map((job) => job.scope), jobs.map((job) => job.sharedScope)];
    const opening = [WRITE, ...syncing, ...lockStatements(scopes, shared)];
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.transact(opening, async (connection, clock) => {
          const actions: (() => void)[] = [];
          return { committed: true, results: await runJobs(connection, newTransaction(clock, actions), jobs), actions };
        });
      } catch (error) {
        // After a lost connection the commit may have happened, so nothing is sent again.
        if (!lostRace(error) || attempt === RACE_ATTEMPTS) {
          return { committed: false, error: postgresError(error, this.place), separable: isStatementError(error) };
        }
        await sleep(Math.random() * 20 * attempt);
      }
    }
  }

  /** The opening travels with the first queries, and the commit with the last. */
  private transact<Result>(opening: readonly string[], body: Body<Result>): Promise<Result> {
    return this.connected(async (connection) => {
      try {
        connection.begin(opening.join("; "));
        if (!this.clock.isKnown) await this.clock.read(connection);
        const result = await body(connection, this.clock.estimate());
        await connection.commit();
        return result;
      } catch (error) {
        const failure = connection.failure ?? error;
        await connection.rollBack();
        throw failure;
      }
    });
  }

  /** A pooled connection may have died unnoticed. If it has answered nothing, another can take its place. */
  private async connected<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    for (let spare = this.pool.idleCount; ; spare--) {
      const client = await this.pool.connect();
      const connection = new Connection(client);
      const start = performance.now();
      try {
        return await use(connection);
      } catch (error) {
        const wasDead = connection.isLost && !connection.hasAnswered;
        if (!wasDead || spare <= 0 || performance.now() - start > 1000) throw error;
      } finally {
        client.release(connection.isLost);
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
