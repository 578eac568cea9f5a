import type { RunEvent } from "../../model/events.js";
import { SLICE } from "../../runtime/items/sizes.js";
import { DECISION_COLUMNS, type Requested } from "../decision-rows.js";
import type { Driver } from "../sql/driver.js";
import { first, type Parameter, run, type Work } from "../sql/work.js";
import type { RunKey } from "../store.js";

/**
 * An answer to a confirmation changes the index of decisions for each write that it lists. For a long list the answer's
 * own commit only notes that, in `unindexed_answers`, and short commits follow. The run's next append waits for them.
 */

interface Answer {
  run: number;
  position: number;
  kind: "partial" | "approved" | "rejected" | "cancelled" | "voided";
  approver: string;
}

interface Unindexed extends Answer {
  id: number;
  gate: number;
  after_step: string;
}

/** A run has one open confirmation at most, so whatever waits belongs to that one. */
const WAITING = "run = ? AND gate > 0 AND decision = 'WAITING'";
const IN_SLICE = "run = ? AND gate = ? AND step > ? AND step <= ? AND decision || '' = 'WAITING'";

const NOTE = `INSERT INTO unindexed_answers (tenant, run, gate, position, kind, approver, after_step)
  VALUES (?, ?, (SELECT COALESCE(MAX(gate), 0) FROM decisions WHERE run = ?), ?, ?, ?, '')`;
const OLDEST = "SELECT * FROM unindexed_answers ORDER BY id LIMIT 1";
const OLDEST_OF_RUN = `SELECT * FROM unindexed_answers
  WHERE run = (SELECT id FROM runs WHERE tenant = ? AND run_id = ?) ORDER BY id LIMIT 1`;
const END_OF_SLICE = `SELECT MAX(step) AS step FROM (
  SELECT step FROM decisions WHERE run = ? AND gate = ? AND gate > 0 AND step > ? ORDER BY step LIMIT ?) AS slice`;

export function kindOfAnswer(event: RunEvent): Answer["kind"] | undefined {
  if (event.type === "CONFIRMATION_APPROVED") return event.complete ? "approved" : "partial";
  if (event.type === "CONFIRMATION_REJECTED") return "rejected";
  if (event.type === "CONFIRMATION_VOIDED") return "voided";
  return event.type === "CANCEL_REQUESTED" ? "cancelled" : undefined;
}

export function* indexAnswer(of: Requested, event: RunEvent, position: number, isLong: boolean): Work<void> {
  const kind = kindOfAnswer(event);
  if (kind === undefined) return;
  const approver = "by" in event && typeof event.by === "object" ? event.by.user : "";
  if (isLong) yield* run(NOTE, of.tenant, of.run, of.run, position, kind, approver);
  else yield* apply({ run: of.run, position, kind, approver }, WAITING, [of.run]);
}

/** With no run named, of every run. */
export async function finishIndexingAnswers(driver: Driver, key?: RunKey): Promise<void> {
  const oldest = (): Work<Unindexed | undefined> => (key ? first(OLDEST_OF_RUN, key.tenant, key.runId) : first(OLDEST));
  while ((await driver.lookUp(oldest())) !== undefined) {
    await driver.write({ work: () => indexNextSlice(oldest()), durable: false, scope: "answers" });
  }
}

function* indexNextSlice(oldest: Work<Unindexed | undefined>): Work<void> {
  const answer = yield* oldest;
  if (answer === undefined) return;
  const start = [answer.run, answer.gate, answer.after_step];
  const end = (yield* first<{ step: string | null }>(END_OF_SLICE, ...start, SLICE))?.step ?? undefined;
  if (end === undefined) {
    yield* run("DELETE FROM unindexed_answers WHERE id = ?", answer.id);
    return;
  }
  yield* apply(answer, IN_SLICE, [...start, end]);
  yield* run("UPDATE unindexed_answers SET after_step = ? WHERE id = ?", end, answer.id);
}

function* apply({ kind, approver, position }: Answer, which: string, parameters: readonly Parameter[]): Work<void> {
  if (kind === "voided") {
    const changes = "decision = 'REJECTED', voided = 1, closed = CASE closed WHEN 0 THEN ? ELSE closed END";
    yield* run(`UPDATE decisions SET ${changes} WHERE ${which}`, position, ...parameters);
    return;
  }
  const onRepeat = kind === "approved" || kind === "partial" ? "UPDATE SET answer = excluded.answer" : "NOTHING";
  const copy = `INSERT INTO decisions (${DECISION_COLUMNS.join(", ")})
    SELECT run, gate, step, mark, CAST(? AS TEXT), tenant, requester, capability, decision,
      at, position, slot, CAST(? AS BIGINT), closed, voided, NULL
    FROM decisions WHERE ${which} AND approver = '' ON CONFLICT (run, gate, step, mark, approver) DO ${onRepeat}`;
  yield* run(copy, approver, position, ...parameters);
  if (kind === "partial") return;
  // What is cancelled waits until its confirmation is voided. A compensation may yet be approved.
  const decision = { approved: "APPROVED", rejected: "REJECTED", cancelled: "WAITING" }[kind];
  const closed = kind === "approved" ? 0 : position;
  yield* run(`UPDATE decisions SET decision = ?, closed = ? WHERE ${which}`, decision, closed, ...parameters);
}
