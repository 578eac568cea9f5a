import { compileSchema } from "../../catalog/json-schema.js";
import { RumoError } from "../../model/diagnostic.js";
import type { JsonSchema } from "../../model/facts.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { completeStep } from "../steps/complete.js";
import { failStep } from "../steps/fail.js";
import { gather, viewOf, withValues } from "../steps/gather.js";
import { readResult } from "../steps/outputs.js";
import type { Answer } from "./action.js";
import { forbidden, requirePerson } from "./confirm.js";

export function answer(session: Session, { by, answer: value, step: stepId }: Answer): void {
  requirePerson(by, "answer a question that is meant for a person");
  const step = questionNamed(session, stepId);
  const { role, schema } = step.question ?? {};
  const requester = session.state.principal.user;
  if (role === undefined ? by.user !== requester : !by.roles.includes(role)) {
    throw forbidden(
      `This question is for ${role === undefined ? `"${requester}"` : `someone with the role "${role}"`}.`,
    );
  }
  const checked = schema === undefined ? undefined : compileSchema(schema as JsonSchema)(value);
  if (checked?.ok === false) throw invalidAnswer(checked.problem);
  const capability = session.capabilityOf(step);
  if (capability === undefined) throw invalidAnswer(`"${step.capabilityId}" is no longer in the catalog.`);

  const gathered = withValues(session, gather(session, step), step.used);
  const reading = readResult(session, capability, { ...viewOf(session, capability, gathered).scope, result: value });
  if (!reading.ok && reading.class === "VALIDATION_ERROR") throw invalidAnswer(reading.message);

  session.emit("QUESTION_ANSWERED", { stepId: step.id, by });
  if (reading.ok) completeStep(session, step, capability, { outputs: reading.outputs, by: "answer" });
  else
    failStep(session, step, { class: reading.class, message: reading.message, delivery: "refused", transient: false });
}

function invalidAnswer(problem: string): RumoError {
  return new RumoError("invalid", "INVALID_ANSWER", `That answer cannot be used: ${problem}`);
}

function questionNamed(session: Session, stepId: string | undefined): Step {
  const open = session.state
    .openTracks()
    .flatMap((track) => [...track.active].filter((step) => step.question !== undefined));
  const named = stepId === undefined ? open : open.filter((step) => step.id === stepId);
  const [step] = named;
  if (step === undefined) {
    const which = stepId === undefined ? "" : ` at step "${stepId}"`;
    throw new RumoError("conflict", "NO_QUESTION", `Run ${session.state.runId} has no open question${which}.`);
  }
  if (named.length > 1) {
    const ids = named.slice(0, 10).map(({ id }) => id);
    throw new RumoError(
      "invalid",
      "AMBIGUOUS_STEP",
      `${named.length} questions are open. Name one step: ${ids.join(", ")}.`,
    );
  }
  return step;
}
