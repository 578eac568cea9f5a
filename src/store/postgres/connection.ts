import type { Client, PoolClient, QueryResult } from "pg";
import { LookUps } from "../sql/look-ups.js";
import type { InsertTarget, Query, Work } from "../sql/work.js";
import type { SqlValue } from "../tables.js";
import { isStatementError } from "./errors.js";
import { insertsOf, type Statement, statementFor } from "./statements.js";

/** Answers the queries of one transaction, or some look-ups. The client is pipelined: it sends each at once, and in order. */
export class Connection {
  /** The first failure. In a transaction, those after it only say that it is aborted. */
  failure: unknown;
  hasAnswered = false;
  /** It is of no more use. */
  isLost = false;
  private readonly heldBack = new Map<InsertTarget, SqlValue[]>();
  private readonly unanswered: Promise<unknown>[] = [];
  /** Jobs that run side by side often ask the same. */
  private readonly selects = new LookUps(async (asked) => {
    for (const { query, resolve, reject } of asked) this.answer(query).then(resolve, reject);
  });

  constructor(private readonly client: PoolClient) {}

  async perform<Result>(work: Work<Result>): Promise<Result> {
    let step = work.next();
    while (!step.done) {
      const query = step.value;
      if (query.kind === "insert") step = work.next(this.holdBack(query.target, query.values));
      else if (query.kind === "run" && query.isUnread) step = work.next(this.awaitLater(this.answer(query)));
      else step = work.next(await (isSelect(query) ? this.selects.ask(query) : this.answer(query)));
    }
    return step.value;
  }

  async answer(query: Query): Promise<unknown> {
    if (query.kind === "insert") return this.insert(query.target, query.values);
    if (query.kind === "together") return whenAllEnd(query.works.map((work) => this.perform(work)));
    this.sendHeldBack((table) => query.sql.includes(table));
    const statement = query.parameters.length === 0 ? { text: query.sql } : statementFor(query.sql);
    const result = await this.send(statement, query.parameters);
    if (query.kind === "run") return result.rowCount ?? 0;
    return query.kind === "all" ? result.rows : result.rows[0];
  }

  async send({ name, text }: Statement, values: readonly unknown[] = []): Promise<QueryResult> {
    this.gatherWrites();
    try {
      const result = await this.client.query({ name, text, values: values as unknown[] });
      this.hasAnswered = true;
      return result;
    } catch (error) {
      this.failure ??= error;
      this.isLost ||= !isStatementError(error);
      throw error;
    }
  }

  begin(opening: string): void {
    this.awaitLater(this.send({ text: opening }));
  }

  /** Resolves when all that was sent has been answered, and rejects if any of it failed. */
  async settled(): Promise<void> {
    await Promise.all(this.unanswered);
    if (this.failure !== undefined) throw this.failure;
  }

  /** PostgreSQL answers the COMMIT of a failed transaction with a quiet rollback, so each answer before it is checked. */
  async commit(): Promise<void> {
    // Work on a connection that has answered nothing is done again on another, so it must not have been committed.
    if (!this.hasAnswered || this.failure !== undefined) await this.settled();
    this.sendHeldBack(() => true);
    this.awaitLater(this.send({ text: "COMMIT" }));
    await this.settled();
  }

  async rollBack(): Promise<void> {
    await this.client.query("ROLLBACK").catch(() => {
      this.isLost = true;
    });
  }

  /** The statements of one moment leave in one packet. */
  private gatherWrites(): void {
    const { stream } = (this.client as PoolClient & Pick<Client, "connection">).connection;
    if (stream.writableCorked > 0) return;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }

  /** The rows of many appends then travel in one statement. */
  private holdBack(target: InsertTarget, values: readonly SqlValue[]): void {
    const held = this.heldBack.get(target) ?? [];
    for (const value of values) held.push(value);
    this.heldBack.set(target, held);
  }

  private sendHeldBack(isNeeded: (table: string) => boolean): void {
    for (const [target, values] of this.heldBack) {
      if (!isNeeded(target.table)) continue;
      this.heldBack.delete(target);
      this.awaitLater(this.insert(target, values));
    }
  }

  private awaitLater(sent: Promise<unknown>): void {
    this.unanswered.push(
      sent.catch((error: unknown) => {
        this.failure ??= error;
      }),
    );
  }

  private async insert(target: InsertTarget, values: readonly SqlValue[]): Promise<number> {
    const sent = [...insertsOf(target, values)].map(([statement, rows]) => this.send(statement, rows));
    return (await Promise.all(sent)).reduce((sum, result) => sum + (result.rowCount ?? 0), 0);
  }
}

function isSelect(query: Query): boolean {
  return (query.kind === "all" || query.kind === "first") && query.sql.startsWith("SELECT");
}

/** Rejects only once none is left: work that went on after the rollback would write outside its transaction. */
export async function whenAllEnd(results: readonly Promise<unknown>[]): Promise<unknown[]> {
  await Promise.allSettled(results);
  return Promise.all(results);
}
