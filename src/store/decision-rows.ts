import type { DecisionKind } from "../model/decision.js";
import type { ListedWrite, RunEvent } from "../model/events.js";

/**
 * Where in the journal one decision is. It holds no value. A decision has a row of its own, and a copy of that for each
 * person who answered it, by which it is found under their name.
 */
export interface DecisionRow {
  run: number;
  /** The number of the confirmation that it waits for or rests on, or 0. */
  gate: number;
  step: string;
  /** Tells it from its step's other decisions. A retry has the same mark, and so adds no row. */
  mark: string;
  /** Empty in the decision's own row. */
  approver: string;
  tenant: string;
  requester: string;
  capability: string;
  decision: DecisionKind;
  at: number;
  /** Of the event that it was judged in, and its place among that event's writes. */
  position: number;
  slot: number;
  /** The position of the approver's answer. 0 in the decision's own row. */
  answer: number;
  /** The position of the event that rejected, cancelled or voided it, or that first sent it on its approval, or 0. */
  closed: number;
  /** 1 if its confirmation was voided while it waited. Asking for the same write again replaces it, if nobody answered. */
  voided: number;
  /** An `Excerpt`, where its event is too long to read for the sake of one write. */
  excerpt: string | null;
}

export const DECISION_COLUMNS = [
  ...["run", "gate", "step", "mark", "approver", "tenant", "requester", "capability", "decision"],
  ...["at", "position", "slot", "answer", "closed", "voided", "excerpt"],
] as readonly (keyof DecisionRow)[];

export type Requested = Pick<DecisionRow, "tenant" | "run" | "requester">;

/** What is shown of one write of a confirmation. */
export interface Excerpt extends Pick<RunEvent<"CONFIRMATION_REQUESTED">, "confirmations" | "expiresAt"> {
  write: Pick<ListedWrite, "shown" | "facts" | "ruleFacts" | "policies" | "totals">;
}

/** Begins the mark of a write that no confirmation lists. */
export const SENT = "sent";

/** So many characters of a write's key tell it from the few others of its step. */
const KEY_IN_MARK = 8;
const MOST_WRITES_READ_IN_PLACE = 32;

type Particulars = Pick<DecisionRow, "step" | "mark" | "capability" | "decision" | "at" | "position">;

export function newRow({ tenant, run, requester }: Requested, own: Particulars & Partial<DecisionRow>): DecisionRow {
  return {
    tenant,
    run,
    requester,
    gate: 0,
    approver: "",
    slot: 0,
    answer: 0,
    closed: 0,
    voided: 0,
    excerpt: null,
    ...own,
  };
}

export function listedRows(of: Requested, event: RunEvent<"CONFIRMATION_REQUESTED">, position: number): DecisionRow[] {
  const { at, gate, writes, confirmations, expiresAt } = event;
  return writes.map(({ stepId: step, capabilityId: capability, shown, facts, ruleFacts, policies, totals }, slot) => {
    const whole: Excerpt = { confirmations, expiresAt, write: { shown, facts, ruleFacts, policies, totals } };
    const excerpt = writes.length > MOST_WRITES_READ_IN_PLACE ? JSON.stringify(whole) : null;
    return newRow(of, { gate, step, mark: shown, capability, decision: "WAITING", at, position, slot, excerpt });
  });
}

export function deniedRow(of: Requested, event: RunEvent<"STEP_DENIED">, position: number): DecisionRow {
  const { at, stepId: step = "", capabilityId: capability, shown, code } = event;
  // Before there is a run there are no steps, and two capabilities may show the same input.
  const mark = step === "" ? `${code} ${shown} ${capability}` : `${code} ${shown}`;
  return newRow(of, { step, mark, capability, decision: "DENIED", at, position });
}

/** For a write that no confirmation lists. Only a compensation can be approved without that: with its write. */
export function startedRow(of: Requested, event: RunEvent<"PLAN_STEP_STARTED">, position: number): DecisionRow {
  const { at, stepId: step, capabilityId: capability, write } = event;
  const gate = write?.confirmations.length ? (write.gate ?? 0) : 0;
  const decision = gate > 0 ? "APPROVED" : "ALLOWED";
  return newRow(of, {
    gate,
    step,
    mark: `${SENT} ${write?.idempotencyKey.slice(0, KEY_IN_MARK)}`,
    capability,
    decision,
    at,
    position,
  });
}

/** The writes that these events start, but for those that a pause or a total stopped as they were being stored. */
export function writesLetGo(events: readonly RunEvent[]): Set<RunEvent> {
  const letGo = new Set<RunEvent>();
  const latest = new Map<string, RunEvent>();
  for (const event of events) {
    if (event.type === "PLAN_STEP_STARTED" && event.write !== undefined) {
      letGo.add(event);
      latest.set(event.stepId, event);
    } else if (event.type === "PLAN_STEP_INTERRUPTED" && event.withheld) {
      letGo.delete(latest.get(event.stepId) ?? event);
    }
  }
  return letGo;
}

/** The mark of a denial in a run from before `STEP_DENIED`. Its event is the one that followed from it. */
export const EARLIER_DENIAL = "earlier";
