import { RumoError } from "../../model/diagnostic.js";
import type { Queries, SqlValue, Tables } from "../tables.js";
import type { Ask, Driver } from "./driver.js";
import { type Parameter, perform, type Query, type Reading, type Work } from "./work.js";

const NAME = /^[a-z_][a-z0-9_]*$/;

export function tablesOn(driver: Driver): Tables {
  return {
    dialect: driver.dialect,
    ...queriesOn((query) => (query.kind === "all" ? driver.select(query) : driver.transaction((ask) => ask(query)))),
    transaction: (body, options) => driver.transaction((ask) => body(queriesOn(ask)), options?.scope),
  };
}

/** Carries out an operation that only asks for `all` rows. */
export function selectWith<Result>(tables: Queries, work: Work<Result>): Promise<Result> {
  return perform(work, (query) => tables.select((query as Reading).sql, (query as Reading).parameters));
}

function queriesOn(ask: Ask): Queries {
  return {
    select: async <Row>(sql: string, parameters: readonly Parameter[] = []) =>
      (await ask({ kind: "all", sql, parameters })) as Row[],
    execute: async (sql, parameters = []) => (await ask({ kind: "run", sql, parameters })) as number,
    insert: async (table, columns, rows, options) =>
      (await ask(insertQuery(table, columns, rows, options?.skipDuplicates ?? false))) as number,
  };
}

function insertQuery(
  table: string,
  columns: readonly string[],
  rows: readonly (readonly SqlValue[])[],
  skipDuplicates: boolean,
): Query {
  if (columns.length === 0 || ![table, ...columns].every((name) => NAME.test(name))) {
    throw new RumoError("invalid", "INVALID_QUERY", "An insert needs a table and columns with plain lower-case names.");
  }
  const values: SqlValue[] = [];
  for (const row of rows) {
    if (row.length !== columns.length) {
      throw new RumoError("invalid", "INVALID_QUERY", `A row for ${table} needs ${columns.length} values.`);
    }
    for (const value of row) values.push(value);
  }
  return { kind: "insert", target: { table, columns, skipDuplicates }, values };
}
