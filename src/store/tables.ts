export type SqlValue = string | number | null;

/** SQL that both dialects read, with `?` for each parameter. `IN (?...)` takes an array. */
export interface Queries {
  /** For `SELECT`, and for statements with `RETURNING` inside a transaction. */
  select<Row>(sql: string, parameters?: readonly (SqlValue | readonly SqlValue[])[]): Promise<Row[]>;
  /** Returns how many rows it changed. */
  execute(sql: string, parameters?: readonly (SqlValue | readonly SqlValue[])[]): Promise<number>;
  /** Many rows in few statements. Returns how many were stored. The names must be the program's own. */
  insert(
    table: string,
    columns: readonly string[],
    rows: readonly (readonly SqlValue[])[],
    options?: { skipDuplicates?: boolean },
  ): Promise<number>;
}

/** For features with tables of their own, which they add in `migrations/`. */
export interface Tables extends Queries {
  readonly dialect: "sqlite" | "postgres";
  /**
   * Commits if `body` resolves, and rolls back if it rejects. Transactions of one `scope` run one at
   * a time, across processes. On SQLite every other write waits meanwhile, so keep it short, and
   * inside it await only the `Queries` given, never the store.
   */
  transaction<Result>(body: (queries: Queries) => Promise<Result>, options?: { scope?: string }): Promise<Result>;
}
