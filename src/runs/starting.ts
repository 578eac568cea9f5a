import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import type { Drive } from "../engines/local/engine.js";
import { DuplicateKey } from "../engines/local/recorder.js";
import { requestDigest } from "../engines/request-digest.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { NoPlanError } from "../model/no-plan.js";
import type { Run } from "../model/run.js";
import { choiceOption, invalidOption, nameOption, numberOption, principalOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { ResumeOptions, RunOptions } from "../operations/options.js";
import { holdToPlan, type InConversation } from "../plan-mode/hold-to-plan.js";
import type { NewRun } from "../runtime/machine.js";
import { viewRun } from "../runtime/view/run.js";
import { loadRun } from "../store/load-run.js";
import { asStored, inputsOf, type PlannedGoal, planGoal } from "./planning.js";
import { JOINED_TRIALS, type TriedRunOptions } from "./trials.js";

/** What makes two requests under one key the same request. */
type KeyedRequest = Pick<NewRun, "goalId" | "principal" | "inputs">;

/** On the options of a request in words: the words and the inputs given with them, which are what its key stands for. */
export const ASKED = Symbol("asked");
export type AskedOptions = RunOptions & { [ASKED]?: readonly [words: string, given: unknown] };

export function driveOf(options: ResumeOptions): Drive {
  const until =
    options.until === undefined ? "settled" : choiceOption("until", options.until, ["settled", "idle", "stored"]);
  return { until, autoApprover: options.yes === true ? principalOf(options) : undefined };
}

export async function runGoal(workspace: Workspace, goalId: string, options: RunOptions): Promise<Run> {
  const { compiled } = workspace;
  // Before planning: the earlier run's answer stands even if there would be no plan now, or this node lacks the goal.
  if (options.key !== undefined) {
    const goal = compiled.catalog.goals.get(goalId);
    const inputs = goal === undefined ? asStored(options.input ?? {}) : inputsOf(compiled, goal, options, false);
    const earlier = await runWithKey(workspace, options, { goalId, principal: principalOf(options), inputs });
    if (earlier !== undefined) return earlier;
  }
  const planned = await planGoal(compiled, await workspace.memoryIfAny(), goalId, options, { runnable: true });
  return launchRun(workspace, compiled, newRunOf(planned, options), options);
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
  if (context !== undefined && !isRecord(context)) throw invalidOption("context", "must be an object");
  return {
    runId: randomUUID(),
    secret: newSecret(),
    context: context && asStored(context),
    priority: priority === undefined ? undefined : Math.round(numberOption("priority", priority, 1000)),
  };
}

const SECRET_BYTES = 32;
let entropy = Buffer.alloc(0);

/** Random bytes are fetched in bulk: one call to the system costs as much as a whole step. */
function newSecret(): string {
  if (entropy.length < SECRET_BYTES) entropy = randomBytes(SECRET_BYTES * 128);
  const secret = entropy.toString("hex", 0, SECRET_BYTES);
  entropy.fill(0, 0, SECRET_BYTES);
  entropy = entropy.subarray(SECRET_BYTES);
  return secret;
}

export async function launchRun(
  workspace: Workspace,
  compiled: CompiledCatalog,
  run: NewRun,
  options: TriedRunOptions & AskedOptions & InConversation,
): Promise<Run> {
  const joined = options[JOINED_TRIALS];
  if (joined?.length) run.trials = [...joined, ...(run.trials ?? [])];
  const drive = { ...driveOf(options), asked: options[ASKED] };
  checkModelCalls(run, compiled);
  const key = options.key === undefined ? undefined : nameOption("key", options.key);
  const refusal = run.principal.agent ? await holdToPlan(workspace, compiled.catalog, run, options) : undefined;
  if (refusal !== undefined) {
    const earlier = key === undefined ? undefined : await runWithKey(workspace, options, run);
    if (earlier === undefined) throw refusal;
    return earlier;
  }
  try {
    return await (await workspace.engine()).start(run, compiled, key, drive);
  } catch (error) {
    const earlier = error instanceof DuplicateKey ? await runWithKey(workspace, options, run) : undefined;
    if (earlier === undefined) throw error;
    return earlier;
  }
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
  workspace: Workspace,
  options: AskedOptions,
  request: KeyedRequest,
): Promise<Run | undefined> {
  const { tenant, user } = request.principal;
  const memory = await workspace.memoryIfAny();
  const key = nameOption("key", options.key);
  const runId = await memory?.store.findByKey(tenant, key);
  if (memory === undefined || runId === undefined) return undefined;

  const { stored, state, vault } = await loadRun(memory.store, { tenant, runId });
  const { goalId, principal, inputs } = state.created;
  if (vault === undefined && stored.requestDigest === undefined) {
    const message = "That key has started a run that is now erased, so nothing shows that this is the same request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  const sameInputs =
    vault === undefined
      ? stored.requestDigest ===
        requestDigest(await memory.store.tenantSecret(tenant), key, options[ASKED] ?? request.inputs)
      : inputs.length === Object.keys(request.inputs).length &&
        inputs.every(([name, ref]) => ref !== undefined && isDeepStrictEqual(vault.get(ref), request.inputs[name]));
  if (goalId !== request.goalId || principal.user !== user || !sameInputs) {
    const message = "That key has started a run with another goal, input or user. Use a new key for a new request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  if (state.status !== "RUNNING") return viewRun(state, vault);
  return (await workspace.engine()).join({ tenant, runId }, viewRun(state, vault), driveOf(options));
}
