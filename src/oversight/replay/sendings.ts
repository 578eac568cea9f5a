import type { RunEvent } from "../../model/events.js";
import { append } from "../../model/multimap.js";
import type { Plan } from "../../model/plan.js";
import { applyEvent } from "../../runtime/state/apply.js";
import { RunState } from "../../runtime/state/run-state.js";
import type { Step } from "../../runtime/state/step.js";
import { isCounted, writesTouchedBy } from "../../runtime/totals/counting.js";
import { writesLetGo } from "../../store/decision-rows.js";

export interface Mark {
  at: number;
  position: number;
}

/** When a write that was asked for was first sent and, if it was refused or undone in the end, when that was. */
export interface Sending {
  /** With the times that it was sent `again`. */
  from: Mark & { again: Mark[] };
  until?: Mark | undefined;
}

/** Names a write by the confirmation that listed it, or else by its idempotency key. A retry has the same name. */
export function sendingKey(stepId: string, gateOrKey: number | string | undefined): string {
  return JSON.stringify([stepId, gateOrKey]);
}

export interface Sendings {
  /** By `sendingKey`. */
  byKey: Map<string, Sending>;
  /** Oldest first. */
  byStep: Map<string, Sending[]>;
}

/** What became of a run's writes. */
export function sendingsIn(
  runId: string,
  events: readonly [RunEvent<"RUN_CREATED">, ...RunEvent[]],
  plans: Map<string, Plan>,
): Sendings {
  const state = new RunState(runId, events[0], plans);
  const letGo = writesLetGo(events);
  const sendings = new Map<string, Sending>();
  const byStep = new Map<string, Sending[]>();
  const latest = new Map<Step, Sending>();
  for (const event of events) {
    applyEvent(state, event);
    const mark = { at: event.at, position: state.position };
    if (event.type === "PLAN_STEP_STARTED") {
      if (!letGo.has(event)) continue;
      const step = state.step(event.stepId);
      const key = sendingKey(step.id, (step.approval && event.write?.gate) ?? event.write?.idempotencyKey);
      const earlier = step.doubt ? latest.get(step) : sendings.get(key);
      earlier?.from.again.push(mark);
      const sending = earlier ?? { from: { ...mark, again: [] } };
      sendings.set(key, sending);
      if (earlier === undefined) append(byStep, step.id, sending);
      latest.set(step, sending);
    } else if (event.type === "PLAN_STEP_INTERRUPTED" && !event.withheld) {
      latest.get(state.step(event.stepId))?.from.again.pop();
    }
    for (const write of writesTouchedBy(state, event)) {
      const sending = latest.get(write);
      if (sending === undefined) continue;
      // A write that was in no total may be in one of the tried catalog.
      write.edit().counted ??= { at: event.at, uses: "" };
      sending.until = isCounted(write) ? undefined : (sending.until ?? mark);
    }
  }
  return { byKey: sendings, byStep };
}
