import { isWrite } from "../../model/capability.js";
import type { PlanningResult } from "../../model/planning.js";
import type { PlanDocument, PlanProblem } from "../../model/validation.js";
import { standsInFor } from "../../planner/allow/replacement.js";
import { type ProposedStep, proposalOf } from "../../planner/validate/proposal.js";
import { readPlanText } from "../../planner/validate/text.js";
import type { RemainderRequest } from "../../runtime/protocol.js";
import type { Session } from "../../runtime/session.js";
import { judgeRemainder, planningOf } from "./judge.js";
import { changedWrites } from "./kept-writes.js";
import { standingSteps } from "./standing.js";

/**
 * Judges a remainder that a model proposes. Its steps may refer to those that `standingSteps` marks as done, and
 * repeat the run's literals but bring no new one. Each of its writes takes the place of one that was still to be sent,
 * and keeps its input.
 */
export function acceptRemainder(
  session: Session,
  request: RemainderRequest,
  document: PlanDocument | string,
): { planning: PlanningResult; problems: readonly PlanProblem[] } {
  const problems: PlanProblem[] = [];
  const proposed = proposalOf(typeof document === "string" ? readPlanText(document) : document, problems).steps;
  const standing = standingSteps(session);
  const past = standing.filter((step) => step.past !== undefined);
  checkWrites(
    session,
    standing.filter((step) => step.past === undefined),
    proposed,
    problems,
  );
  const known = new Set([...past, ...proposed].map(({ id }) => id));
  const history = past.map((step) => ({
    ...step,
    input: new Map([...step.input].filter(([, given]) => !("step" in given) || known.has(given.step))),
    dependsOn: step.dependsOn.filter((id) => known.has(id)),
  }));
  const validation = judgeRemainder(session, request, [...history, ...proposed], problems);
  // Sources can be compared only once the steps are known to have no cycle.
  if (validation.valid) problems.push(...changedWrites(session.world.catalog, standing, proposed));
  return { planning: planningOf(problems.length === 0 ? validation : { valid: false, problems }), problems };
}

function checkWrites(
  { world }: Session,
  open: readonly ProposedStep[],
  proposed: readonly ProposedStep[],
  problems: PlanProblem[],
): void {
  const { catalog } = world;
  const unsent = open.flatMap(({ capabilityId }) => catalog.capabilities.get(capabilityId) ?? []).filter(isWrite);
  for (const { id, capabilityId } of proposed) {
    const capability = catalog.capabilities.get(capabilityId);
    if (capability === undefined || !isWrite(capability)) continue;
    const index = unsent.findIndex((write) => standsInFor(catalog, capability, write));
    if (index >= 0) unsent.splice(index, 1);
    else {
      const message = `Step "${id}" is a write that the plan does not have left, and no fallback for one.`;
      problems.push({ code: "NEW_WRITE", message, stepId: id });
    }
  }
  // Otherwise a run whose write had failed could end as completed.
  for (const { id } of unsent)
    problems.push({ code: "DROPPED_WRITE", message: `The remainder leaves out the write "${id}".` });
}
