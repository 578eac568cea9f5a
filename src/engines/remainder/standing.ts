import type { Given, ProposedStep } from "../../planner/validate/proposal.js";
import { keptSteps } from "../../runtime/repair/replan.js";
import type { Session } from "../../runtime/session.js";
import { reach } from "../../runtime/state/graph.js";
import type { Step } from "../../runtime/state/step.js";
import { instanceOf } from "../../runtime/steps/gather.js";

/** A run as a plan: what it has done, marked `past`, and what its current plan has left, all under the run's step ids. */
export function standingSteps(session: Session): ProposedStep[] {
  const { root } = session.state;
  const kept = keptSteps(root);
  const current = new Set(root.plan?.steps);
  const isSettled = (step: Step): boolean => step.holds || kept.has(step);
  const unrun = root.steps.filter(
    (step) =>
      step.planned !== undefined && current.has(step.planned) && !isSettled(step) && step.status !== "WITHDRAWN",
  );
  // A refuted read is made again only if something still rests on it.
  const wanted = [...unrun, ...root.outputs.flatMap(({ step }) => (step?.status === "WITHDRAWN" ? step : []))];
  const open = reach(wanted, (step) => step.dependsOn.filter((earlier) => earlier.status === "WITHDRAWN"));
  const inCatalog = (step: Step): boolean => session.capabilityOf(step) !== undefined;
  const listed = root.steps.filter(
    (step) => open.has(step) || (inCatalog(step) && (isSettled(step) || step.status === "WITHDRAWN")),
  );
  // The check of a write that is still to be sent is made anew, unless another step takes a fact from it.
  const suppliers = new Set([...listed.flatMap(({ sources }) => sources), ...root.outputs].map(({ step }) => step));
  const isLeftOut = (step: Step): boolean =>
    step.verifies !== undefined && open.has(step.verifies) && !suppliers.has(step);
  const steps = new Set(listed.filter((step) => !isLeftOut(step)));

  return [...steps].map((step) => {
    const earlier = step.verifies === undefined ? step.dependsOn : [step.verifies];
    const dependsOn = earlier
      .map((other) => (isLeftOut(other) ? (other.verifies ?? other) : other))
      .filter((other) => steps.has(other));
    const proposed: ProposedStep = {
      id: step.id,
      capabilityId: step.capabilityId,
      input: inputOf(session, step, open.has(step) ? undefined : steps),
      dependsOn: dependsOn.map(({ id }) => id),
    };
    if (!open.has(step)) proposed.past = isSettled(step) ? "done" : "spent";
    return proposed;
  });
}

/** What it takes that its capability still declares. A past step forgets the suppliers that are not `among` these. */
function inputOf(session: Session, step: Step, among: ReadonlySet<Step> | undefined): Map<string, Given> {
  const { needs = [], optional = [] } = session.capabilityOf(step) ?? {};
  const input = new Map<string, Given>();
  for (const source of step.sources) {
    if (!needs.includes(source.name) && !optional.includes(source.name)) continue;
    if (source.step === undefined) {
      const ref = instanceOf(step.track, source)?.ref;
      if (ref !== undefined) input.set(source.name, { literal: session.vault.get(ref) });
    } else if (among?.has(source.step) ?? true) {
      input.set(source.name, { step: source.step.id, path: [source.fact, ...(source.path ?? [])] });
    }
  }
  return input;
}
