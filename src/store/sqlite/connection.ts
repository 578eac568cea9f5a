import type { Database, Statement } from "better-sqlite3";
import { type InsertTarget, insertSql, type Parameter, type Query, type Work } from "../sql/work.js";
import type { SqlValue } from "../tables.js";

const CACHED_STATEMENTS = 500;
const ROWS_PER_INSERT = 16;

/** Answers queries on one SQLite connection, through prepared statements. */
export class Connection {
  private readonly statements = new Map<string, Statement>();
  private readonly inserts = new WeakMap<InsertTarget, Statement[]>();

  constructor(readonly database: Database) {}

  perform<Result>(work: Work<Result>): Result {
    let step = work.next();
    while (!step.done) step = work.next(this.answer(step.value));
    return step.value;
  }

  answer(query: Query): unknown {
    if (query.kind === "insert") return this.insert(query.target, query.values);
    if (query.kind === "together") return query.works.map((work) => this.perform(work));
    const statement = this.prepared(query.sql);
    const parameters = query.parameters.map(bindable);
    if (query.kind === "all") return statement.all(...parameters);
    if (query.kind === "first") return statement.get(...parameters);
    return statement.run(...parameters).changes;
  }

  prepared(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (statement === undefined) {
      if (this.statements.size >= CACHED_STATEMENTS) this.statements.clear();
      statement = this.database.prepare(translate(sql));
      this.statements.set(sql, statement);
    }
    return statement;
  }

  rollBack(): void {
    if (this.database.inTransaction) this.prepared("ROLLBACK").run();
  }

  private insert(target: InsertTarget, values: readonly SqlValue[]): number {
    let bySize = this.inserts.get(target);
    if (bySize === undefined) {
      bySize = [];
      this.inserts.set(target, bySize);
    }
    const width = target.columns.length;
    let stored = 0;
    for (let start = 0; start < values.length; start += ROWS_PER_INSERT * width) {
      const part = values.slice(start, start + ROWS_PER_INSERT * width);
      const rows = part.length / width;
      const statement = bySize[rows] ?? this.prepared(insertSql(target, rows));
      bySize[rows] = statement;
      stored += statement.run(...part).changes;
    }
    return stored;
  }
}

function translate(sql: string): string {
  return (
    sql
      .replaceAll("IN (?...)", "IN (SELECT value FROM json_each(?))")
      // A write transaction holds the whole database, so rows need no lock.
      .replace(/ FOR UPDATE$/, "")
      // A failure ends the whole transaction anyway, so no statement need copy each page that it changes.
      .replace(/^(INSERT|UPDATE) (?!OR )/, "$1 OR ROLLBACK ")
  );
}

function bindable(parameter: Parameter): SqlValue {
  return typeof parameter === "object" && parameter !== null ? JSON.stringify(parameter) : parameter;
}
