import type { Call } from "../calls/call.js";
import { capabilitiesOfGoal, originOfWrites } from "../calls/origins.js";
import type { Context } from "../operations/context.js";
import { principalOf } from "../operations/identity.js";
import type { Given, Proposal } from "../planner/validate/proposal.js";
import type { RunOptions } from "../runs/options.js";
import { asStored } from "../runs/planning.js";
import { planRun } from "../runs/starting.js";
import { planProposal, readPlan } from "../runs/validating.js";
import { RUN_REQUEST, type Work } from "./work.js";

/** The work as a call. Its `plan` rejects if a goal has none, or the agent's own is not valid. */
export function callOfWork(
  context: Context,
  work: Work,
  options: RunOptions & Pick<Call, "scope">,
): Pick<Call, "tool" | "origin" | "input" | "plan"> {
  const compiled = context.catalogs.inForce;
  const described = (asked: unknown, capabilityIds: Iterable<string>): Pick<Call, "tool" | "origin" | "input"> => ({
    tool: RUN_REQUEST,
    origin: originOfWrites(context, principalOf(options), capabilityIds),
    input: [asked, asStored(options.input ?? {})],
  });
  if ("goal" in work) {
    const usable = capabilitiesOfGoal(compiled.catalog, work.goal);
    return { ...described(work.goal, usable), plan: () => planRun(context, work.goal, options) };
  }
  const { proposal } = readPlan(work.plan);
  return {
    ...described(
      whatItDoes(proposal),
      proposal.steps.map(({ capabilityId }) => capabilityId),
    ),
    plan: () => planProposal(context, readPlan(work.plan), options, compiled),
  };
}

/** A model that asks again names and describes its steps afresh. That makes no other plan. */
function whatItDoes({ steps }: Proposal): unknown {
  const positions = new Map(steps.map(({ id }, position) => [id, position]));
  const unnamed = (given: Given): object => ("step" in given ? { ...given, step: positions.get(given.step) } : given);
  return steps.map(({ capabilityId, input }) => [
    capabilityId,
    Object.fromEntries(Array.from(input, ([fact, given]) => [fact, unnamed(given)])),
  ]);
}
