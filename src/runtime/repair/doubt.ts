import type { Capability } from "../../model/capability.js";
import type { FactRefs } from "../../model/events.js";
import { compileExpression } from "../../policy/expression.js";
import { judgesTheRecord } from "../../policy/success-flag.js";
import { compileTemplate, templatesIn } from "../../policy/template.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { requestReview } from "./give-up.js";

/** Hands a write whose outcome Rumo cannot establish to a person. */
export function reviewWrite(session: Session, write: Step, why: string): void {
  const about = { stepId: write.id };
  if (!write.doubt) {
    const message = `"${write.capabilityId}" answered that it succeeded, but ${why}`;
    requestReview(session, write.track, session.error("VERIFICATION_FAILED", message, about));
    return;
  }
  const cause = write.error === undefined ? "" : ` (${session.vault.get(write.error.message)})`;
  const message = `"${write.capabilityId}" may or may not have been applied${cause}, and ${why}`;
  requestReview(session, write.track, session.error("WRITE_IN_DOUBT", message, about));
}

/** The check of a write in doubt has passed. If it could have failed, the write was applied. */
export function settleByCheck(session: Session, write: Step, check: Step): void {
  if (!judgesTheRecord(session.capabilityOf(check)?.expect)) {
    reviewWrite(session, write, `its check, "${check.capabilityId}", has no \`expect\`, so an answer proves nothing.`);
    return;
  }
  const capability = session.capabilityOf(write);
  const outputs: FactRefs = factsProvidedBy(session, write).map((name) => {
    const ref = check.output(name)?.ref;
    return ref === undefined ? [name] : [name, ref];
  });
  const lost = lostValue(session, write, outputs);
  if (lost !== undefined) {
    const message =
      `"${write.capabilityId}" was applied, as its check shows, but its reply was lost and a later step needs "${lost}". ` +
      "Settle it as applied, with its result.";
    requestReview(session, write.track, session.error("WRITE_IN_DOUBT", message, { stepId: write.id }));
    return;
  }
  session.emit("PLAN_STEP_COMPLETED", {
    stepId: write.id,
    capabilityId: write.capabilityId,
    outputs,
    removes: capability?.removes.length ? capability.removes : undefined,
    by: "verification",
    untrusted: check.outputs.some((output) => output.untrusted) || undefined,
  });
}

/**
 * If the catalog has lost a write's capability, these are the facts that the plan takes from it. Without them
 * a replan would have its work done a second time.
 */
export function factsProvidedBy(session: Session, write: Step): readonly string[] {
  const provides = session.capabilityOf(write)?.provides;
  if (provides !== undefined) return provides;
  const taken = [...write.track.outputs, ...[...write.dependents].flatMap((later) => later.sources)];
  return [...new Set(taken.filter((source) => source.step === write).map((source) => source.fact))];
}

/** A fact that `outputs` leaves without a value, though a step that has yet to run needs one. */
export function lostValue(session: Session, write: Step, outputs: FactRefs): string | undefined {
  const valueless = outputs.filter(([, ref]) => ref === undefined).map(([name]) => name);
  for (const later of write.dependents) {
    const consumer = later.isUnfinished && later !== write.verifier ? session.capabilityOf(later) : undefined;
    if (consumer === undefined) continue;
    const source = later.sources.find(
      ({ step, fact, name, path }) =>
        step === write &&
        valueless.includes(fact) &&
        (path !== undefined || needsValue(session, write, fact, consumer, name)),
    );
    if (source !== undefined) return source.fact;
  }
  return undefined;
}

/** Whether a consumer uses the value of a write's fact, or only needs the fact to hold. */
export function needsValue(session: Session, write: Step, fact: string, consumer: Capability, name: string): boolean {
  const producer = session.capabilityOf(write);
  const inner = producer?.outputs[producer.provides.indexOf(fact)] ?? fact;
  const declared = producer?.checkOutput !== undefined || Object.hasOwn(producer?.extract ?? {}, inner);
  if (declared || session.world.catalog.facts.get(fact)?.schema !== undefined) return true;
  if (consumer.checkInput !== undefined || consumer.guardFacts.includes(name) || !consumer.inputs.includes(name))
    return true;

  const { run } = consumer;
  if (run?.kind === "expr") return compileExpression(run.expression).facts.includes(name);
  const templated = run?.kind === "function" || run?.kind === "module" ? undefined : run;
  const texts = templatesIn([templated, consumer.resource, consumer.summary]);
  return texts.some((text) => text.includes("${") && compileTemplate(text).facts.includes(name));
}
