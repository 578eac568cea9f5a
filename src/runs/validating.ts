import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { conditionsFor, type Memory } from "../engines/conditions.js";
import { requireListedTenant } from "../handlers/environment.js";
import { canonicalText } from "../model/codec.js";
import { sha256 } from "../model/digest.js";
import { newFacts } from "../model/facts.js";
import type { Run } from "../model/run.js";
import { type PlanDocument, type PlanProblem, PlanRejectedError, type Validation } from "../model/validation.js";
import type { Context, PlannedRun } from "../operations/context.js";
import { invalidOption, principalOf } from "../operations/identity.js";
import { type Proposal, proposalOf } from "../planner/validate/proposal.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import { readPlanText } from "../planner/validate/text.js";
import { type Verdict, validateProposal } from "../planner/validate/validate.js";
import type { NewRun } from "../runtime/machine.js";
import { type RejectedPlan, recordDeniedPlan } from "./denials/of-plan.js";
import type { Occasion } from "./denials/record.js";
import type { RunPlanOptions, ValidateOptions } from "./options.js";
import { preferencesOf } from "./options.js";
import { asStored } from "./planning.js";
import { identifiersFor, launchRun, runWithKey } from "./starting.js";

/** A document as far as it could be read. */
interface Reading {
  proposal: Proposal;
  problems: PlanProblem[];
  isStated?: ValidationRequest["isStated"];
}

/** An input of every such run, by which a key tells one plan from another. */
const PLAN_DIGEST = "$plan";

/** With `runnable`, a capability that has no handler is a problem too. */
export async function validatePlan(
  context: Context,
  plan: PlanDocument | string,
  options: ValidateOptions,
  { runnable = false } = {},
): Promise<Validation> {
  const compiled = context.catalogs.inForce;
  const { proposal, problems } = readPlan(plan);
  const request = await requestFor(compiled, await context.storage.memoryIfAny(), options, runnable);
  return validateProposal(compiled, proposal, request, problems).validation;
}

/** Rejects with a `PlanRejectedError`, having called nothing, unless the plan is valid. */
export async function runPlan(context: Context, plan: PlanDocument | string, options: RunPlanOptions): Promise<Run> {
  const compiled = context.catalogs.inForce;
  const reading = readPlan(plan);
  const memory = await context.storage.memoryIfAny();
  const { run, request, ...keyed } = await prepareRun(compiled, memory, reading, options, true);
  if (run !== undefined) return launchRun(context, { run, compiled }, options);
  // The earlier run's answer stands even if its plan would be rejected now.
  const earlier = options.key === undefined ? undefined : await runWithKey(context, keyed, options);
  return earlier ?? refusePlan(context, compiled, { ...reading, request }, options);
}

/** Rejects with a `PlanRejectedError` unless the plan is valid. */
export async function planProposal(
  context: Context,
  reading: Reading,
  options: RunPlanOptions & Pick<Occasion, "scope">,
  compiled = context.catalogs.inForce,
): Promise<PlannedRun> {
  const { run, request } = await prepareRun(compiled, await context.storage.memoryIfAny(), reading, options, true);
  return run === undefined ? refusePlan(context, compiled, { ...reading, request }, options) : { run, compiled };
}

/** For a plan that someone tried to run. A denial goes on the record before they are told. */
async function refusePlan(
  context: Context,
  compiled: CompiledCatalog,
  rejected: RejectedPlan,
  occasion: Occasion,
): Promise<never> {
  await recordDeniedPlan(context, compiled, rejected, occasion);
  throw new PlanRejectedError(rejected.problems);
}

/** One step, with its check if it has one. `input` is by fact name, and all of it is data, even a `$step`. */
export function oneStep(capabilityId: string, input: Readonly<Record<string, unknown>>): Reading {
  const literals = new Map(Object.entries(asStored(input)).map(([name, literal]) => [name, { literal }]));
  return { proposal: { steps: [{ id: "call", capabilityId, input: literals, dependsOn: [] }] }, problems: [] };
}

/** The run that a plan would start. There is none if it is not valid, and the reading's `problems` say why. */
export async function prepareRun(
  compiled: CompiledCatalog,
  memory: Memory | undefined,
  { proposal, problems, isStated }: Reading,
  options: RunPlanOptions,
  runnable: boolean,
): Promise<Pick<NewRun, "principal" | "inputs"> & { request: ValidationRequest; run?: NewRun }> {
  const request = { ...(await requestFor(compiled, memory, options, runnable)), isStated };
  const verdict = validateProposal(compiled, proposal, request, problems);
  const { principal, preferences, conditions } = request;
  const inputs = options.key === undefined ? verdict.inputs : keyedInputs(verdict, proposal);
  const { plan } = verdict.validation;
  if (plan === undefined) return { principal, inputs, request };
  const { untrusted, onFailure } = verdict;
  const down = options.down?.length ? options.down : undefined;
  const run = { principal, inputs, untrusted, preferences, onFailure, down, plan, conditions, plannedAt: request.now };
  return { principal, inputs, request, run: { ...identifiersFor(options), ...run } };
}

export function readPlan(plan: PlanDocument | string): Reading {
  const problems: PlanProblem[] = [];
  return { proposal: proposalOf(typeof plan === "string" ? readPlanText(plan) : plan, problems), problems };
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
