import type { RunEvent } from "../model/events.js";
import { type DecisionRow, deniedRow, listedRows, type Requested, startedRow, writesLetGo } from "./decision-rows.js";

/** The people who answered one confirmation, with the position of each one's answer. Its writes share its fate. */
interface Asked extends Pick<DecisionRow, "decision" | "closed" | "voided"> {
  answers: Map<string, number>;
  /** The steps that it lists, each with the position at which it was first sent on this approval, or 0. */
  steps: Map<string, number>;
}

/** A run's rows, from all its events. `indexDecisions` arrives at the same ones, an append at a time. */
export function decisionsIn(of: Requested, events: readonly RunEvent[]): DecisionRow[] {
  const letGo = writesLetGo(events);
  const gates = new Map<number, Asked>();
  const rows = new Map<string, DecisionRow>();
  const add = (row: DecisionRow, gate = row.gate): void => {
    const key = JSON.stringify([gate, row.step, row.mark]);
    if (!rows.has(key)) rows.set(key, row);
  };
  let latest: Asked | undefined;

  for (const [index, event] of events.entries()) {
    const position = index + 1;
    if (event.type === "STEP_DENIED") {
      add(deniedRow(of, event, position));
    } else if (event.type === "PLAN_STEP_STARTED") {
      if (!letGo.has(event)) continue;
      const steps = gates.get(event.write?.gate ?? 0)?.steps;
      if (!steps?.has(event.stepId)) add(startedRow(of, event, position));
      else if (steps.get(event.stepId) === 0) steps.set(event.stepId, position);
    } else if (event.type === "CONFIRMATION_REQUESTED") {
      const voided = [...gates].filter(([, asked]) => asked.voided === 1 && asked.answers.size === 0);
      for (const row of listedRows(of, event, position)) {
        for (const [gate] of voided) rows.delete(JSON.stringify([gate, row.step, row.mark]));
        add(row);
      }
      if (latest === undefined || !event.from)
        latest = { decision: "WAITING", closed: 0, voided: 0, answers: new Map(), steps: new Map() };
      for (const { stepId } of event.writes) latest.steps.set(stepId, 0);
      gates.set(event.gate, latest);
    } else if (latest?.decision === "WAITING") {
      answer(latest, event, position);
    }
  }

  return [...rows.values()].flatMap((row) => {
    const asked = gates.get(row.gate);
    if (asked === undefined) return row;
    const closed = asked.closed || (asked.steps.get(row.step) ?? 0);
    const own = { ...row, decision: asked.decision, closed, voided: asked.voided };
    return [own, ...[...asked.answers].map(([approver, answer]) => ({ ...own, approver, answer, excerpt: null }))];
  });
}

function answer(asked: Asked, event: RunEvent, position: number): void {
  if (event.type === "CONFIRMATION_APPROVED") {
    asked.answers.set(event.by.user, position);
    if (event.complete) Object.assign(asked, { decision: "APPROVED", closed: 0 });
  } else if (event.type === "CONFIRMATION_REJECTED" || event.type === "CANCEL_REQUESTED") {
    if (!asked.answers.has(event.by.user)) asked.answers.set(event.by.user, position);
    asked.closed = position;
    if (event.type === "CONFIRMATION_REJECTED") asked.decision = "REJECTED";
  } else if (event.type === "CONFIRMATION_VOIDED") {
    Object.assign(asked, { decision: "REJECTED", voided: 1, closed: asked.closed || position });
  }
}
