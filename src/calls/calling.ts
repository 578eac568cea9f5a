import { isRecord } from "../model/facts.js";
import type { Run } from "../model/run.js";
import { invalidOption, nameOption } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { Proposal } from "../planner/validate/proposal.js";
import { asStored } from "../runs/planning.js";
import { type RunPlanOptions, runProposal } from "../runs/validating.js";

/**
 * One governed call: a run of one step, with its check if it has one. `input` is by fact name, and all of it is
 * data, even a `$step`. The result is in the run's `outputs`. Rejects with a `PlanRejectedError` if the call is not allowed.
 */
export async function callCapability(
  workspace: Workspace,
  capabilityId: string,
  input: Readonly<Record<string, unknown>>,
  options: RunPlanOptions = {},
): Promise<Run> {
  return runProposal(workspace, { proposal: oneStep(capabilityId, input), problems: [] }, options);
}

/** The same for a governed tool, which nothing but its wrapper may call: only the wrapper's input met the tool's schema. */
export async function callTool(
  workspace: Workspace,
  name: string,
  input: Readonly<Record<string, unknown>>,
  options: RunPlanOptions,
  runId?: string,
): Promise<Run> {
  return runProposal(workspace, { proposal: oneStep(name, input), problems: [], isTool: true, runId }, options);
}

function oneStep(capabilityId: string, input: Readonly<Record<string, unknown>>): Proposal {
  if (!isRecord(input)) throw invalidOption("input", "must be an object of fact names and values");
  const literals = new Map(Object.entries(asStored(input)).map(([name, literal]) => [name, { literal }]));
  return {
    steps: [{ id: "call", capabilityId: nameOption("capability", capabilityId), input: literals, dependsOn: [] }],
  };
}
