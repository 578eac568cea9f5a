import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { granteeOf } from "../engines/grants.js";
import type { Drive } from "../engines/local/engine.js";
import { DuplicateRun } from "../engines/local/recorder.js";
import { requestDigest } from "../engines/request-digest.js";
import { RumoError } from "../model/diagnostic.js";
import { NoPlanError } from "../model/no-plan.js";
import { writesOf } from "../model/plan.js";
import type { Run } from "../model/run.js";
import type { CallFiling } from "../model/tool-call.js";
import { PlanRejectedError } from "../model/validation.js";
import type { Context, PlannedRun } from "../operations/context.js";
import { principalOf } from "../operations/identity.js";
import type { NewRun } from "../runtime/machine.js";
import { loadEvenIfPruned } from "../store/pruned-run.js";
import { showState } from "../store/show-state.js";
import { recordBarredRun } from "./denials/of-blocked.js";
import { recordDeniedGoal } from "./denials/of-goal.js";
import type { Occasion } from "./denials/record.js";
import { exposuresOf } from "./exposure.js";
import type { ResumeOptions, RunOptions } from "./options.js";
import { asStored, inputsOf, type PlannedGoal, planGoal } from "./planning.js";
import { type KeyedRequest, keyReused, prunedRunWithKey } from "./used-keys.js";

/** What goes with a new run besides its caller's options. No request from outside can choose it. */
export interface Launch {
  /** For a request in words: the words and the inputs given with them, which are what its key stands for. */
  asked?: readonly [words: string, given: unknown] | undefined;
  /** The chat whose plan binds the run. */
  conversation?: string | undefined;
  filing?: CallFiling | undefined;
  /** For an agent's call: the conversation that it is made in. */
  scope?: string | undefined;
}

export function driveOf(options: ResumeOptions): Drive {
  return { until: options.until ?? "settled", autoApprover: options.yes === true ? principalOf(options) : undefined };
}

export async function runGoal(context: Context, goal: string, options: RunOptions): Promise<Run> {
  // Before planning: the earlier run's answer stands even if there would be no plan now, or this node lacks the goal.
  if (options.key !== undefined) {
    const { inForce } = context.catalogs;
    const known = inForce.catalog.goals.get(goal);
    const inputs = known === undefined ? asStored(options.input ?? {}) : inputsOf(inForce, known, options, false);
    const earlier = await runWithKey(context, { goalId: goal, principal: principalOf(options), inputs }, options);
    if (earlier !== undefined) return earlier;
  }
  return launchRun(context, await planRun(context, goal, options), options);
}

/** Rejects with a `NoPlanError` if there is no plan. A denial goes on the record. */
export async function planRun(
  context: Context,
  goal: string,
  options: RunOptions & Pick<Occasion, "scope">,
  modelCallsSpent?: number,
): Promise<PlannedRun> {
  const compiled = context.catalogs.inForce;
  const purpose = { runnable: true, modelCallsSpent };
  const planned = await planGoal(compiled, await context.storage.memoryIfAny(), goal, options, purpose);
  if (planned.planning.status !== "PLANNED") await recordDeniedGoal(context, compiled, planned, options);
  return { compiled, run: newRunOf(planned, options) };
}

/** Throws a `NoPlanError` if planning gave no plan. */
export function newRunOf({ goal, request, planning, trials }: PlannedGoal, options: RunOptions): NewRun {
  if (planning.selectedPlan === undefined || planning.status !== "PLANNED") throw new NoPlanError(planning);
  const { runId, secret, context, priority } = identifiersFor(options);
  return {
    runId,
    secret,
    context,
    priority,
    goalId: goal.id,
    principal: request.principal,
    inputs: request.facts,
    untrusted: request.principal.agent ? Object.keys(request.facts) : undefined,
    preferences: request.preferences,
    onFailure: goal.onFailure,
    down: options.down?.length ? options.down : undefined,
    plan: planning.selectedPlan,
    planning,
    conditions: request.conditions,
    trials: trials?.length ? trials : undefined,
    plannedAt: request.now,
  };
}

/** What every new run has, whatever its plan came from. */
export function identifiersFor({
  context,
  priority,
}: RunOptions): Pick<NewRun, "runId" | "secret" | "context" | "priority"> {
  return {
    runId: randomUUID(),
    secret: newSecret(),
    context: context && asStored(context),
    priority,
  };
}

const SECRET_BYTES = 32;
let entropy = Buffer.alloc(0);

/** Random bytes are fetched in bulk: one call to the system costs as much as a whole step. */
function newSecret(): string {
  if (entropy.length < SECRET_BYTES) entropy = randomBytes(SECRET_BYTES * 128);
  const secret = entropy.toString("base64url", 0, SECRET_BYTES);
  entropy.fill(0, 0, SECRET_BYTES);
  entropy = entropy.subarray(SECRET_BYTES);
  return secret;
}

/** Starts a run, or gives the one that has its key. */
export async function launchRun(
  context: Context,
  planned: PlannedRun,
  options: RunOptions,
  launch: Launch = {},
): Promise<Run> {
  try {
    return await startRun(context, planned, options, launch);
  } catch (error) {
    const isTaken = options.key !== undefined && (error instanceof DuplicateRun || error instanceof PlanRejectedError);
    const earlier = isTaken ? await runWithKey(context, planned.run, options, launch) : undefined;
    if (earlier === undefined) throw error;
    return earlier;
  }
}

/** Every run starts here. Rejects with `DuplicateRun`, having called nothing, if another has its key or its place. */
export async function startRun(
  context: Context,
  planned: PlannedRun,
  options: ResumeOptions & Pick<RunOptions, "key">,
  { asked, conversation, filing, scope }: Launch,
): Promise<Run> {
  const { run, compiled } = planned;
  checkModelCalls(run, compiled);
  const refusal = await context.admit(planned, conversation);
  if (refusal !== undefined) {
    await recordBarredRun(context, planned, refusal, scope);
    throw refusal;
  }
  run.filing = filing;
  const { principal } = run;
  // Only the calls that write have a lane.
  const isAgentsWrite = filing === undefined ? principal.agent : filing.lane !== undefined;
  const pauses = isAgentsWrite ? (await context.storage.memory()).store.pauses.list(principal.tenant) : undefined;
  [run.pauses, run.afterUntrusted] = await Promise.all([pauses, exposuresOf(context, { principal, scope })]);
  if (writesOf(run.plan).size > 0) {
    const secret = await (await context.storage.memory()).store.tenantSecret(principal.tenant);
    run.grantee = granteeOf(secret, principal, scope, filing?.tool);
  }
  return (await context.engine()).start(run, compiled, options.key, { ...driveOf(options), asked });
}

/** A run that would reach the limit half-way, perhaps after a write, does not start. */
function checkModelCalls({ plan, usage }: NewRun, { catalog }: CompiledCatalog): void {
  const needed = plan.estimate.modelCalls + (usage?.modelCalls ?? 0);
  const { maxLLMCalls } = catalog.limits;
  if (needed <= maxLLMCalls) return;
  throw new RumoError("noPlan", "LLM_LIMIT", `The run needs ${needed} model calls, and maxLLMCalls is ${maxLLMCalls}.`);
}

/** The run that already has this key, carried on if its process has died. */
export async function runWithKey(
  context: Context,
  request: KeyedRequest,
  options: RunOptions,
  { asked }: Launch = {},
): Promise<Run | undefined> {
  const { tenant, user } = request.principal;
  const memory = await context.storage.memoryIfAny();
  const { key = "" } = options;
  const runId = await memory?.store.findByKey(tenant, key);
  if (memory === undefined || runId === undefined) return undefined;

  const found = await loadEvenIfPruned(memory.store, { tenant, runId });
  if ("tombstone" in found) return prunedRunWithKey(memory.store, found.tombstone, key, request, asked);
  const { stored, state, vault } = found;
  const { goalId, principal, inputs } = state.created;
  if (vault === undefined && stored.requestDigest === undefined) {
    const message = "That key has started a run that is now erased, so nothing shows that this is the same request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  const sameInputs =
    vault === undefined
      ? stored.requestDigest === requestDigest(await memory.store.tenantSecret(tenant), key, asked ?? request.inputs)
      : inputs.length === Object.keys(request.inputs).length &&
        inputs.every(([name, ref]) => ref !== undefined && isDeepStrictEqual(vault.get(ref), request.inputs[name]));
  if (goalId !== request.goalId || principal.user !== user || !sameInputs) throw keyReused();
  if (state.status !== "RUNNING") return showState(state, vault);
  return (await context.engine()).join({ tenant, runId }, await showState(state, vault), driveOf(options));
}
