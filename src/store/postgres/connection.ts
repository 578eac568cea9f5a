import type { ClientBase, QueryResult } from "pg";
import { type InsertTarget, insertSql, type Query, type Work } from "../sql/work.js";
import type { SqlValue } from "../tables.js";

const NAMED_STATEMENTS = 500;
const PARAMETERS_PER_INSERT = 12_000;
const TEXT_PER_INSERT = 16_000_000;
const PLACEHOLDERS = /'[^']*'|"[^"]*"|IN \(\?\.\.\.\)|\?/g;

const statements = new Map<string, { name: string; text: string }>();

function translate(sql: string): string {
  let count = 0;
  return sql.replace(PLACEHOLDERS, (found) => {
    if (found === "?") return `$${++count}`;
    return found.startsWith("IN") ? `= ANY ($${++count})` : found;
  });
}

/** A named statement is parsed once for each connection, and stays until it closes. */
function statementFor(sql: string): { name?: string; text: string } {
  const known = statements.get(sql);
  if (known !== undefined) return known;
  if (statements.size >= NAMED_STATEMENTS) return { text: translate(sql) };
  const statement = { name: `rumo_${statements.size}`, text: translate(sql) };
  statements.set(sql, statement);
  return statement;
}

/** Answers the queries of one transaction. The client is pipelined: it sends each at once, and in order. */
export class Connection {
  /** The first failure. Those after it only say that the transaction is aborted. */
  failure: unknown;
  private readonly heldBack = new Map<InsertTarget, SqlValue[]>();
  private readonly unanswered: Promise<unknown>[] = [];

  constructor(private readonly client: ClientBase) {}

  async perform<Result>(work: Work<Result>): Promise<Result> {
    let step = work.next();
    while (!step.done) {
      const query = step.value;
      if (query.kind === "insert") step = work.next(this.holdBack(query.target, query.values));
      else step = work.next(query.isUnread ? this.awaitLater(this.answer(query)) : await this.answer(query));
    }
    return step.value;
  }

  async answer(query: Query): Promise<unknown> {
    if (query.kind === "insert") return this.insert(query.target, query.values);
    this.sendHeldBack((table) => query.sql.includes(table));
    const statement = query.parameters.length === 0 ? { text: query.sql } : statementFor(query.sql);
    const result = await this.send(statement, query.parameters);
    if (query.kind === "run") return result.rowCount ?? 0;
    return query.kind === "all" ? result.rows : result.rows[0];
  }

  async send(statement: { name?: string; text: string }, values: readonly unknown[] = []): Promise<QueryResult> {
    try {
      return await this.client.query({ name: statement.name, text: statement.text, values: values as unknown[] });
    } catch (error) {
      this.failure ??= error;
      throw error;
    }
  }

  /** Rejects if anything in the transaction failed: PostgreSQL would answer its COMMIT with a quiet rollback. */
  async finish(): Promise<void> {
    this.sendHeldBack(() => true);
    await Promise.all(this.unanswered);
    if (this.failure !== undefined) throw this.failure;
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
    this.unanswered.push(sent.catch(() => "kept as the failure"));
  }

  private async insert(target: InsertTarget, values: readonly SqlValue[]): Promise<number> {
    const width = target.columns.length;
    const sent = [...partsOf(values, width)].map((part) =>
      this.send({ text: translate(insertSql(target, part.length / width)) }, part),
    );
    return (await Promise.all(sent)).reduce((sum, result) => sum + (result.rowCount ?? 0), 0);
  }
}

/** Whole rows, within what one statement may carry. */
function* partsOf(values: readonly SqlValue[], width: number): Generator<SqlValue[]> {
  let part: SqlValue[] = [];
  let text = 0;
  for (const value of values) {
    part.push(value);
    if (typeof value === "string") text += value.length;
    if (part.length % width === 0 && (part.length >= PARAMETERS_PER_INSERT || text >= TEXT_PER_INSERT)) {
      yield part;
      part = [];
      text = 0;
    }
  }
  if (part.length > 0) yield part;
}
