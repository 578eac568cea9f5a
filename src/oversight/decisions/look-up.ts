import type { Tables } from "../../store/tables.js";

const NUMBERS = new Set(["run", "position", "gate"]);

/**
 * The rows of a table that have any of these keys, in one query. Its SQL is the same however many there are.
 * `matching` is given the SQL of a key's parts, and says what each column must equal.
 */
export async function lookUp<Row>(
  tables: Tables,
  table: string,
  keyColumns: readonly string[],
  keys: readonly (readonly (string | number)[])[],
  columns = "*",
  matching = (parts: string[]): string[] => parts,
): Promise<Row[]> {
  if (keys.length === 0) return [];
  const parts = keyColumns.map(
    (column, index) => `CAST(wanted.value ->> ${index} AS ${NUMBERS.has(column) ? "BIGINT" : "TEXT"})`,
  );
  const matches = matching(parts)
    .map((part, index) => `${keyColumns[index]} = ${part}`)
    .join(" AND ");
  // `CROSS JOIN` and `OFFSET` make each key one search of the index, whatever the statistics say.
  const sql =
    tables.dialect === "sqlite"
      ? `SELECT ${columns === "*" ? `${table}.*` : columns} FROM json_each(?) AS wanted CROSS JOIN ${table} WHERE ${matches}`
      : `SELECT found.* FROM json_array_elements(CAST(? AS json)) AS wanted,
          LATERAL (SELECT ${columns} FROM ${table} WHERE ${matches} OFFSET 0) AS found`;
  return tables.select<Row>(sql, [`[${[...new Set(keys.map((key) => JSON.stringify(key)))].join()}]`]);
}
