import type { HumanHandler } from "../../model/handler.js";
import { renderText } from "../../policy/template.js";
import { addToBatch, isBatched } from "../items/batches.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { type Admitted, admit, mayStart } from "./admit.js";
import { failUnsent } from "./fail.js";
import { launch, recordStart, reserve } from "./launch.js";
import { waitsForModel } from "./model-budget.js";
import { keepsEarlierReading, startReuse } from "./reuse.js";
import { pay } from "./spending.js";
import { withUnits } from "./units.js";

/** Starts a ready step if it may start, or sets it aside until it may. */
export function tryToStart(session: Session, step: Step): void {
  if (session.traffic.queued.has(step) || !mayStart(session, step) || isThrottled(session, step)) return;
  if (step.planned?.reuses !== undefined) {
    startReuse(session, step, step.planned.reuses);
    return;
  }
  if (step.reopened !== undefined && keepsEarlierReading(session, step)) return;
  if (waitsForModel(session, step)) return;

  const admitted = admit(session, step);
  if (admitted === undefined) return;
  const { capability, each } = admitted;
  const whenUnitsArrive = (units: number): void => launchWhenUnitsArrive(session, step, units);
  if (capability.run?.kind === "human") {
    askPerson(session, admitted, capability.run);
  } else if (isBatched(step, capability)) {
    addToBatch(session, admitted);
  } else if (!withUnits(session, capability, [step], whenUnitsArrive, each?.width)) {
    reserve(session, admitted);
    launch(session, { members: [admitted], batch: false });
  }
}

function isThrottled(session: Session, { track }: Step): boolean {
  if (track.item === undefined) return false;
  if (session.outstanding.size < session.world.catalog.limits.maxConcurrentItems) return false;
  session.traffic.throttled.add(track);
  return true;
}

/** Time has passed, so the step must be admitted again. */
function launchWhenUnitsArrive(session: Session, step: Step, units: number): void {
  const admitted = mayStart(session, step) && !waitsForModel(session, step) ? admit(session, step) : undefined;
  if (admitted === undefined) {
    session.drop(units);
    return;
  }
  reserve(session, admitted);
  launch(session, { members: [admitted], batch: false, units });
}

function askPerson(session: Session, admitted: Admitted, handler: HumanHandler): void {
  const { step, capability, view } = admitted;
  const question = renderText(handler.question, view.scope);
  if (!question.known) {
    failUnsent(session, step, "VALIDATION_ERROR", `The question cannot be written: ${question.reason}`);
    return;
  }
  pay(session, step, capability);
  recordStart(session, admitted);
  const { role, schema } = handler;
  session.emit("QUESTION_ASKED", { stepId: step.id, question: session.vault.put(question.value), role, schema });
}
