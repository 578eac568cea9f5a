import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { conditionsFor, type Memory } from "../engines/conditions.js";
import { requireListedTenant } from "../handlers/environment.js";
import { sha256 } from "../model/digest.js";
import { isRecord, newFacts } from "../model/facts.js";
import type { Usage } from "../model/failure.js";
import type { Run } from "../model/run.js";
import { type PlanDocument, type PlanProblem, PlanRejectedError, type Validation } from "../model/validation.js";
import { invalidOption, preferencesOf, principalOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { PlanOptions, RunOptions } from "../operations/options.js";
import { canonicalText } from "../planner/validate/literals.js";
import { type Proposal, proposalOf } from "../planner/validate/proposal.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import { readPlanText } from "../planner/validate/text.js";
import { type Verdict, validateProposal } from "../planner/validate/validate.js";
import type { NewRun } from "../runtime/machine.js";
import { TOOL_MARK } from "../runtime/tools.js";
import { asStored } from "./planning.js";
import { identifiersFor, launchRun, runWithKey } from "./starting.js";

export interface ValidateOptions extends PlanOptions {
  /** A model wrote the plan, so policy sees its literals as untrusted. An agent's always are. */
  untrusted?: boolean;
}

export type RunPlanOptions = ValidateOptions & RunOptions;

/** A document as far as it could be read. */
interface Reading {
  proposal: Proposal;
  problems: PlanProblem[];
  /** It is the call of a governed tool. */
  isTool?: boolean;
  /** The id that a new run takes, for a caller that must know it before the first step. */
  runId?: string | undefined;
  isStated?: ValidationRequest["isStated"];
}

/** An input of every such run, by which a key tells one plan from another. */
const PLAN_DIGEST = "$plan";

/** With `runnable`, a capability that has no handler is a problem too. */
export async function validatePlan(
  workspace: Workspace,
  plan: PlanDocument | string,
  options: ValidateOptions,
  { runnable = false } = {},
): Promise<Validation> {
  const { compiled } = workspace;
  const { proposal, problems } = readPlan(plan);
  refuseTools(workspace, { proposal, problems });
  const request = await requestFor(compiled, await workspace.memoryIfAny(), options, runnable);
  return validateProposal(compiled, proposal, request, problems).validation;
}

/** Rejects with a `PlanRejectedError`, having called nothing, unless the plan is valid. `usage` is what writing it took. */
export async function runPlan(
  workspace: Workspace,
  plan: PlanDocument | string,
  options: RunPlanOptions,
  usage?: Usage,
): Promise<Run> {
  return runProposal(workspace, readPlan(plan), options, usage);
}

export async function runProposal(
  workspace: Workspace,
  reading: Reading,
  options: RunPlanOptions,
  usage?: Usage,
): Promise<Run> {
  const { compiled } = workspace;
  const { run, ...request } = await prepareRun(workspace, compiled, reading, options, true);
  if (run !== undefined) return launchRun(workspace, compiled, { ...run, usage }, options);
  // The earlier run's answer stands even if its plan would be rejected now.
  const earlier = options.key === undefined ? undefined : await runWithKey(workspace, options, request);
  if (earlier === undefined) throw new PlanRejectedError(reading.problems);
  return earlier;
}

/** The run that a plan would start. There is none if it is not valid, and the reading's `problems` say why. */
export async function prepareRun(
  workspace: Workspace,
  compiled: CompiledCatalog,
  { proposal, problems, isTool, isStated, runId }: Reading,
  options: RunPlanOptions,
  runnable: boolean,
): Promise<Pick<NewRun, "principal" | "inputs"> & { run?: NewRun }> {
  if (!isTool) refuseTools(workspace, { proposal, problems });
  const request = await requestFor(compiled, await workspace.memoryIfAny(), options, runnable);
  const verdict = validateProposal(compiled, proposal, { ...request, isStated }, problems);
  const { principal, preferences, conditions } = request;
  const inputs = options.key === undefined ? verdict.inputs : keyedInputs(verdict, proposal);
  if (isTool) inputs[TOOL_MARK] = true;
  const { plan } = verdict.validation;
  if (plan === undefined) return { principal, inputs };
  const { untrusted, onFailure } = verdict;
  const down = options.down?.length ? options.down : undefined;
  const identifiers = { ...identifiersFor(options), ...(runId !== undefined && { runId }) };
  const run = { principal, inputs, untrusted, preferences, onFailure, down, plan, conditions, plannedAt: request.now };
  return { principal, inputs, run: { ...identifiers, ...run } };
}

export function readPlan(plan: PlanDocument | string): Reading {
  const problems: PlanProblem[] = [];
  return { proposal: proposalOf(typeof plan === "string" ? readPlanText(plan) : plan, problems), problems };
}

function refuseTools(workspace: Workspace, { proposal, problems }: Reading): void {
  for (const { id, capabilityId } of proposal.steps) {
    if (!workspace.isTool(capabilityId)) continue;
    const message = `Step "${id}" uses "${capabilityId}", which is a governed tool. Call the tool itself.`;
    problems.push({ code: "CAPABILITY_UNAVAILABLE", message, stepId: id });
  }
}

function keyedInputs({ inputs }: Verdict, { steps, outputs }: Proposal): Verdict["inputs"] {
  const written = steps.map(({ id, capabilityId, input, dependsOn }) => [
    id,
    capabilityId,
    Object.fromEntries(input),
    dependsOn,
  ]);
  return Object.assign(newFacts(inputs), { [PLAN_DIGEST]: sha256(canonicalText([written, outputs ?? null])) });
}

export async function requestFor(
  { catalog }: CompiledCatalog,
  memory: Memory | undefined,
  options: ValidateOptions,
  runnable: boolean,
): Promise<ValidationRequest> {
  const principal = principalOf(options);
  requireListedTenant(catalog, principal);
  const preferences = preferencesOf(options);
  const { input = {}, down } = options;
  if (!isRecord(input)) throw invalidOption("input", "must be an object of fact names and values");
  const unknown = down?.find((id) => !catalog.capabilities.has(id));
  if (unknown !== undefined) throw invalidOption("down", `names "${unknown}", which is not a capability`);

  const conditions = await conditionsFor(memory, { catalog, principal, down, inputs: () => new Map() });
  const request: ValidationRequest = {
    principal,
    now: Date.now(),
    preferences,
    conditions,
    runnable,
    input: asStored(input),
  };
  if (options.untrusted) request.untrusted = "literals";
  if (principal.agent) request.untrusted = "all";
  return request;
}
