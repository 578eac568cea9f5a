import { type DecisionRow, SENT } from "../../store/decision-rows.js";
import type { Tables } from "../../store/tables.js";
import type { RecordedDecision } from "./recorded.js";

const LATEST = `SELECT run, step, MAX(position) AS position FROM decisions
  WHERE run IN (?...) AND answer = 0 GROUP BY run, step HAVING COUNT(*) > 1`;

type Latest = Pick<DecisionRow, "run" | "step" | "position">;

/** The approvals on which nothing was sent, and whose steps have been decided again since. */
export async function supersededAmong(
  tables: Tables,
  batch: readonly RecordedDecision[],
): Promise<Set<RecordedDecision>> {
  const unsent = batch.filter(
    ({ row }) => row.decision === "APPROVED" && row.closed === 0 && !row.mark.startsWith(`${SENT} `),
  );
  if (unsent.length === 0) return new Set();
  const keyOf = ({ run, step }: Latest): string => `${run} ${step}`;
  const rows = await tables.select<Latest>(LATEST, [[...new Set(unsent.map(({ row }) => row.run))]]);
  const latest = new Map(rows.map((row) => [keyOf(row), row.position]));
  return new Set(unsent.filter(({ row }) => (latest.get(keyOf(row)) ?? 0) > row.position));
}
