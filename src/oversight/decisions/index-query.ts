import { DECISION_KINDS, type DecisionKind } from "../../model/decision.js";
import type { DecisionRow } from "../../store/decision-rows.js";
import type { Queries, SqlValue } from "../../store/tables.js";

export interface DecisionFilter {
  tenant: string;
  since?: number | undefined;
  until?: number | undefined;
  requester?: string | undefined;
  /** Who approved, rejected or cancelled. */
  approver?: string | undefined;
  capability?: string | undefined;
  decision?: DecisionKind | undefined;
}

/** Where a decision stands in the order of all. */
export type Place = Pick<DecisionRow, "at" | "run" | "position" | "slot">;

export interface Stretch {
  order: "newest" | "oldest";
  /** It begins past this. */
  after?: Place | undefined;
  limit: number;
}

/** The next rows that match. With `approver` they are that person's copies. */
export function selectRows(queries: Queries, filter: DecisionFilter, stretch: Stretch): Promise<DecisionRow[]> {
  const [conditions, parameters] = conditionsOf(filter, stretch);
  const direction = stretch.order === "newest" ? "DESC" : "ASC";
  const order = ["at", "run", "position", "slot"].map((column) => `${column} ${direction}`).join(", ");
  const first = `ORDER BY ${order} LIMIT ${Math.floor(stretch.limit)}`;
  const kinds = DECISION_KINDS.filter((kind) => kind === (filter.decision ?? kind));
  const scans = kinds.map(
    (kind) => `SELECT * FROM (SELECT * FROM decisions WHERE decision = '${kind}' AND ${conditions} ${first}) AS scan`,
  );
  return queries.select(
    `${scans.join(" UNION ALL ")} ${first}`,
    kinds.flatMap(() => parameters),
  );
}

function conditionsOf(filter: DecisionFilter, { order, after }: Stretch): [string, SqlValue[]] {
  const conditions = new Map<string, SqlValue[]>([["tenant = ?", [filter.tenant]]]);
  const names = (["approver", "requester", "capability"] as const).filter((name) => filter[name] !== undefined);
  const indexed = filter.approver !== undefined && filter.requester !== undefined ? 2 : 1;
  if (indexed === 2) conditions.set("answer > 0", []);
  // The first names choose the index. `|| ''` keeps a database with no statistics off the others.
  for (const [index, name] of names.entries()) {
    conditions.set(index < indexed ? `${name} = ?` : `${name} || '' = ?`, [filter[name] ?? null]);
  }
  if (filter.approver === undefined) conditions.set(names.length === 0 ? "approver = ''" : "answer = 0", []);

  // With two bounds on one side, a scan could start at the farther one.
  const isNewest = order === "newest";
  const { since, until } = filter;
  const isPastBound =
    after !== undefined && (isNewest ? after.at < (until ?? Infinity) : after.at >= (since ?? -Infinity));
  if (isPastBound) {
    const place = [after.at, after.run, after.position, after.slot];
    conditions.set(`(at, run, position, slot) ${isNewest ? "<" : ">"} (?, ?, ?, ?)`, place);
  }
  if (since !== undefined && (isNewest || !isPastBound)) conditions.set("at >= ?", [since]);
  if (until !== undefined && !(isNewest && isPastBound)) conditions.set("at < ?", [until]);
  return [[...conditions.keys()].join(" AND "), [...conditions.values()].flat()];
}
