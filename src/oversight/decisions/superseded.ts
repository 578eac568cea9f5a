import { type DecisionRow, SENT } from "../../store/decision-rows.js";
import type { Tables } from "../../store/tables.js";
import { lookUp } from "./look-up.js";
import type { RecordedDecision } from "./recorded.js";

const LAST_GATES =
  "SELECT id, (SELECT MAX(gate) FROM decisions WHERE run = runs.id) AS gate FROM runs WHERE id IN (?...)";

type Decided = Pick<DecisionRow, "run" | "step" | "position">;

/** The approvals on which nothing was sent, and whose steps have been decided again since. */
export async function supersededAmong(
  tables: Tables,
  batch: readonly RecordedDecision[],
): Promise<Set<RecordedDecision>> {
  const unsent = batch.filter(
    ({ row }) => row.decision === "APPROVED" && row.closed === 0 && !row.mark.startsWith(`${SENT} `),
  );
  if (unsent.length === 0) return new Set();
  const runs = [...new Set(unsent.map(({ row }) => row.run))];
  const gates = await tables.select<{ id: number; gate: number }>(LAST_GATES, [runs]);
  const lastGates = new Map(gates.map(({ id, gate }) => [id, gate]));
  // By key, since a run may have a great many steps. A later decision has no gate, or this one or a later.
  const keys = unsent.flatMap(({ row: { run, gate, step } }) => {
    const later = Array.from({ length: (lastGates.get(run) ?? gate) - gate + 1 }, (_, index) => gate + index);
    return [0, ...later].map((each) => [run, each, step]);
  });
  const rows = await lookUp<Decided>(tables, "decisions", ["run", "gate", "step"], keys, "run, step, position");
  const keyOf = ({ run, step }: Decided): string => `${run} ${step}`;
  const latest = new Map(rows.sort((a, b) => a.position - b.position).map((row) => [keyOf(row), row.position]));
  return new Set(unsent.filter(({ row }) => (latest.get(keyOf(row)) ?? 0) > row.position));
}
