import { hasEnded, type RunStatus } from "../../model/run.js";
import { type DecisionRow, SENT } from "../../store/decision-rows.js";
import type { Tables } from "../../store/tables.js";
import { lookUp } from "./look-up.js";
import type { RecordedDecision } from "./recorded.js";
import { type RunExcerpt, readEvents } from "./run-excerpts.js";

const RUNS =
  "SELECT id, status, (SELECT MAX(gate) FROM decisions WHERE run = runs.id) AS gate FROM runs WHERE id IN (?...)";

type Decided = Pick<DecisionRow, "run" | "step" | "position" | "closed">;

/** The approvals on which nothing was sent, and whose steps have been decided again since, or whose runs have ended. */
export async function supersededAmong(
  tables: Tables,
  batch: readonly RecordedDecision[],
): Promise<Set<RecordedDecision>> {
  const unsent = batch.filter(
    ({ row }) => row.decision === "APPROVED" && row.closed === 0 && !row.mark.startsWith(`${SENT} `),
  );
  if (unsent.length === 0) return new Set();
  const excerpts = new Map(unsent.map(({ run }) => [run.id, run]));
  const runs = await tables.select<{ id: number; status: RunStatus; gate: number }>(RUNS, [[...excerpts.keys()]]);
  const lastGates = new Map(runs.map(({ id, gate }) => [id, gate]));
  const ended = runs.flatMap(({ id, status }) => (hasEnded(status) && excerpts.get(id)) || []);
  const accounted = await accountedAmong(tables, ended);
  // By key, since a run may have a great many steps. A later decision has no gate, or this one or a later.
  const keys = unsent.flatMap(({ row: { run, gate, step } }) => {
    const later = Array.from({ length: (lastGates.get(run) ?? gate) - gate + 1 }, (_, index) => gate + index);
    return [0, ...later].map((each) => [run, each, step]);
  });
  const rows = await lookUp<Decided>(tables, "decisions", ["run", "gate", "step"], keys, "run, step, position, closed");
  const keyOf = ({ run, step }: Decided): string => `${run} ${step}`;
  const latest = new Map(rows.sort((a, b) => a.position - b.position).map((row) => [keyOf(row), row]));
  return new Set(
    unsent.filter(({ row }) => {
      // As it is now: the write may have been sent since the page was read.
      const { position, closed } = latest.get(keyOf(row)) ?? row;
      return position > row.position || (closed === 0 && accounted.has(row.run));
    }),
  );
}

/** Leaves out the runs that a person abandoned: one from a backup may have sent what its journal does not show. */
async function accountedAmong(tables: Tables, ended: readonly RunExcerpt[]): Promise<Set<number>> {
  await readEvents(
    tables,
    ended.map((run) => [run, run.length]),
  );
  const isAccounted = (run: RunExcerpt): boolean => {
    const last = run.event(run.length);
    if (last.type === "RUN_FAILED" || last.type === "RUN_CANCELLED") return last.error.code !== "ABANDONED";
    return last.type === "PLAN_COMPLETED";
  };
  return new Set(ended.filter(isAccounted).map(({ id }) => id));
}
