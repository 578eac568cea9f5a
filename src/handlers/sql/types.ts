import type { Link } from "./link.js";

/** A type beneath its domains: the id of a plain one, or an array's element. */
export type SqlType = number | { element: SqlType };

const knownByConnection = new WeakMap<object, Map<number, SqlType>>();

/** Arrays of enums and domains have ids of their own in each database, so the database is asked, once a connection. */
export async function typesOf(link: Link, ids: readonly number[]): Promise<SqlType[]> {
  const known = knownByConnection.get(link.identity) ?? new Map<number, SqlType>();
  knownByConnection.set(link.identity, known);
  const unknown = ids.filter((id) => !known.has(id));
  if (unknown.length > 0) {
    const rows = await link.script(
      `SELECT oid, typbasetype, CASE WHEN typoutput = 'array_out'::regproc AND typdelim = ',' THEN typelem END
      FROM pg_catalog.pg_type WHERE oid IN (${unknown.join()})`,
    );
    for (const [id = 0, base = 0, element = 0] of rows.map((row) => row.map(Number))) {
      const [inner] = base || element ? await typesOf(link, [base || element]) : [];
      known.set(id, inner === undefined ? id : base ? inner : { element: inner });
    }
  }
  return ids.map((id) => known.get(id) ?? id);
}
