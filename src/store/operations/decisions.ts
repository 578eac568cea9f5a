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
import { indexAnswer } from "./answers.js";

const DECISIONS: InsertTarget = { table: "decisions", columns: DECISION_COLUMNS, skipDuplicates: true };

const ASKED_AGAIN = `DELETE FROM decisions WHERE run = ? AND gate = ? AND step IN (?...) AND voided = 1
  AND (step || ' ' || mark) IN (?...)`;
/** Each person who answered has a copy of every row, so the last step's rows tell of the whole confirmation. */
const LAST_OF_GATE_BEFORE = `SELECT gate, step FROM decisions WHERE run = ? AND gate > 0 AND gate < ?
  ORDER BY gate DESC, step DESC LIMIT 1`;
const IS_ANSWERED = "SELECT approver FROM decisions WHERE run = ? AND gate = ? AND step = ? AND approver <> '' LIMIT 1";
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
    else if (event.type !== "PLAN_STEP_STARTED") yield* indexAnswer(of, event, position, append.isLong === true);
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
  const steps = rows.map(({ step }) => step);
  const writes = rows.map(({ step, mark }) => `${step} ${mark}`);
  for (let { gate } = event; gate > 1; ) {
    const earlier = yield* first<Pick<DecisionRow, "gate" | "step">>(LAST_OF_GATE_BEFORE, of.run, gate);
    if (earlier === undefined) break;
    gate = earlier.gate;
    if ((yield* first(IS_ANSWERED, of.run, gate, earlier.step)) === undefined)
      yield* run(ASKED_AGAIN, of.run, gate, steps, writes);
  }
  yield* store(rows);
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
