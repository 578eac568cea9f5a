import type { RunEvent } from "../../model/events.js";
import { append as addTo } from "../../model/multimap.js";
import {
  DECISION_COLUMNS,
  type DecisionRow,
  deniedRow,
  listedRows,
  type Requested,
  SENT,
  startedRow,
  writesLetGo,
} from "../decision-rows.js";
import { all, first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import type { Append } from "../store.js";
import type { SqlValue } from "../tables.js";

const DECISIONS: InsertTarget = { table: "decisions", columns: DECISION_COLUMNS, skipDuplicates: true };

const WAITING = "run = ? AND gate > 0 AND decision = 'WAITING'";
const COPY = `INSERT INTO decisions (${DECISION_COLUMNS.join(", ")})
  SELECT run, gate, step, mark, CAST(? AS TEXT), tenant, requester, capability, decision,
    at, position, slot, CAST(? AS BIGINT), closed, voided, NULL
  FROM decisions WHERE ${WAITING} AND approver = '' ON CONFLICT (run, gate, step, mark, approver)`;
const VOID = `UPDATE decisions SET decision = 'REJECTED', voided = 1, closed = CASE closed WHEN 0 THEN ? ELSE closed END
  WHERE ${WAITING}`;
const ASKED_AGAIN = `DELETE FROM decisions WHERE run = ? AND gate > 0 AND voided = 1 AND (step || ' ' || mark) IN (?...)
  AND gate NOT IN (SELECT gate FROM decisions WHERE run = ? AND gate > 0 AND approver <> '')`;
const APPROVERS = `SELECT approver, answer FROM decisions WHERE run = ? AND gate = ? AND approver <> ''
  AND step = (SELECT MIN(step) FROM decisions WHERE run = ? AND gate = ?)`;
const LISTED = `SELECT step, slot FROM decisions WHERE run = ? AND gate = ? AND step IN (?...) AND mark NOT LIKE '${SENT} %'`;
const NOTE_SENT = "UPDATE decisions SET closed = slot + ? WHERE run = ? AND gate = ? AND step IN (?...) AND closed = 0";

type Listed = Pick<DecisionRow, "step" | "slot">;

interface Start {
  event: RunEvent<"PLAN_STEP_STARTED">;
  position: number;
}

/**
 * Keeps the index of decisions in step with an append, in its commit. `decisionsIn` gives the same rows from a whole run.
 * With `requester` (`RETURNING requester` has it), a write that needs no confirmation costs no round trip.
 */
export function* indexDecisions(
  tenant: string,
  id: number,
  append: Append,
  requester = append.create?.user,
): Work<void> {
  const { events, after } = append;
  const letGo = writesLetGo(events);
  const asks = ({ type }: RunEvent): boolean => type === "STEP_DENIED" || type === "CONFIRMATION_REQUESTED";
  const of: Requested = { tenant, run: id, requester: requester ?? "" };
  if (requester === undefined && (letGo.size > 0 || events.some(asks))) {
    Object.assign(of, yield* first("SELECT requester FROM runs WHERE id = ?", id));
  }

  const rows: DecisionRow[] = [];
  const byGate = new Map<number, Start[]>();
  for (const [index, event] of events.entries()) {
    const position = after.position + index + 1;
    if (event.type === "STEP_DENIED") rows.push(deniedRow(of, event, position));
    else if (event.type === "CONFIRMATION_REQUESTED") yield* ask(of, event, position);
    else if (event.type !== "PLAN_STEP_STARTED") yield* answer(id, event, position);
    else if (!letGo.has(event)) continue;
    else if (event.write?.gate === undefined) rows.push(startedRow(of, event, position));
    else addTo(byGate, event.write.gate, { event, position });
  }
  for (const [gate, starts] of byGate) {
    const steps = starts.map(({ event }) => event.stepId);
    const slots = new Map((yield* all<Listed>(LISTED, id, gate, steps)).map(({ step, slot }) => [step, slot]));
    yield* noteSent(id, gate, starts, slots);
    const unlisted = starts.filter(({ event }) => !slots.has(event.stepId));
    for (const row of yield* compensations(of, gate, unlisted)) rows.push(row);
  }
  // Of two rows with one mark, the first is kept.
  yield* store(rows.sort((a, b) => a.position - b.position));
}

function store(rows: readonly DecisionRow[]): Work<void> {
  const values: SqlValue[] = [];
  for (const row of rows) for (const column of DECISION_COLUMNS) values.push(row[column]);
  return insert(DECISIONS, values);
}

function* ask(of: Requested, event: RunEvent<"CONFIRMATION_REQUESTED">, position: number): Work<void> {
  const rows = listedRows(of, event, position);
  if (event.gate > 1) {
    const writes = rows.map(({ step, mark }) => `${step} ${mark}`);
    yield* run(ASKED_AGAIN, of.run, writes, of.run);
  }
  yield* store(rows);
}

/** A run has one open confirmation at most, so whatever waits belongs to that one. */
function* answer(id: number, event: RunEvent, position: number): Work<void> {
  switch (event.type) {
    case "CONFIRMATION_APPROVED":
      yield* run(`${COPY} DO UPDATE SET answer = excluded.answer`, event.by.user, position, id);
      if (event.complete) yield* run(`UPDATE decisions SET decision = 'APPROVED', closed = 0 WHERE ${WAITING}`, id);
      return;
    case "CONFIRMATION_REJECTED":
    // What is cancelled waits until its confirmation is voided. A compensation may yet be approved.
    case "CANCEL_REQUESTED": {
      const decision = event.type === "CANCEL_REQUESTED" ? "WAITING" : "REJECTED";
      yield* run(`${COPY} DO NOTHING`, event.by.user, position, id);
      yield* run(`UPDATE decisions SET decision = ?, closed = ? WHERE ${WAITING}`, decision, position, id);
      return;
    }
    case "CONFIRMATION_VOIDED":
      yield* run(VOID, position, id);
  }
}

/** A batch starts in the order in which it was listed, so one statement serves all of it. */
function* noteSent(id: number, gate: number, starts: readonly Start[], slots: ReadonlyMap<string, number>): Work<void> {
  const unnoted = new Map(slots);
  const byOffset = new Map<number, string[]>();
  for (const { event, position } of starts) {
    const slot = unnoted.get(event.stepId);
    if (slot !== undefined) addTo(byOffset, position - slot, event.stepId);
    unnoted.delete(event.stepId);
  }
  for (const [offset, steps] of byOffset) yield* run(NOTE_SENT, offset, id, gate, steps);
}

/** The rows of writes that start under a confirmation which does not list them. */
function* compensations(of: Requested, gate: number, starts: readonly Start[]): Work<DecisionRow[]> {
  const rows = starts.map(({ event, position }) => startedRow(of, event, position));
  if (rows.every((row) => row.gate === 0)) return rows;
  const approvers = yield* all<Pick<DecisionRow, "approver" | "answer">>(APPROVERS, of.run, gate, of.run, gate);
  return rows.flatMap((row) => (row.gate === 0 ? row : [row, ...approvers.map((each) => ({ ...row, ...each }))]));
}
