import { isDeepStrictEqual } from "node:util";
import { planningOf } from "../engines/remainder/judge.js";
import { Meter } from "../handlers/models/meter.js";
import type { LearningContext } from "../learning/advisers.js";
import type { AskedPlanning } from "../model/asking.js";
import { RumoError } from "../model/diagnostic.js";
import { newFacts } from "../model/facts.js";
import type { PlanningResult } from "../model/planning.js";
import type { Run } from "../model/run.js";
import { PlanRejectedError } from "../model/validation.js";
import type { PlannedRun } from "../operations/context.js";
import { invalidOption } from "../operations/identity.js";
import { factBehind } from "../planner/validate/literals.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import type { PlanOptions, RunOptions } from "../runs/options.js";
import { planGoal } from "../runs/planning.js";
import type { Launch } from "../runs/starting.js";
import { identifiersFor, launchRun, planRun, runWithKey } from "../runs/starting.js";
import { planProposal, requestFor } from "../runs/validating.js";
import { loadEvenIfPruned } from "../store/pruned-run.js";
import { wordsOf } from "./asked-runs.js";
import { type ReleasedTriggers, releasedTriggers } from "./released-triggers.js";
import { type Resolution, resolveWords, usageOn } from "./resolution.js";
import { isStatedIn } from "./stated.js";

const LONGEST_REQUEST = 8000;

/** Plans a request in words. A rejected proposal is a result with no plan, as it is for a goal. */
export async function planAsk(context: LearningContext, words: string, options: PlanOptions): Promise<AskedPlanning> {
  const ask = await Ask.of(context, words, options, false);
  try {
    const resolution = await ask.resolve();
    const planning = await planningFor(context, resolution, options);
    return { ...planning, interpretation: resolution.interpretation, usage: usageOn(ask.meter) };
  } catch (error) {
    if (!(error instanceof PlanRejectedError)) throw error;
    return { ...planningOf({ valid: false, problems: error.problems }), usage: usageOn(ask.meter) };
  }
}

export async function runAsk(context: LearningContext, words: string, options: RunOptions): Promise<Run> {
  const ask = await Ask.of(context, words, options, true);
  // A context that cannot be stored should cost no model call.
  identifiersFor(options);
  const launch: Launch = { asked: [words, ask.request.input ?? {}] };
  const earlier = options.key === undefined ? undefined : await earlierRun(context, ask, options, launch);
  if (earlier !== undefined) return earlier;
  try {
    const planned = await plannedRun(context, ask, await ask.resolve(), {
      ...options,
      context: { ...options.context, ask: words },
    });
    const joined = ask.released?.trials(ask.goalId) ?? [];
    if (joined.length > 0) planned.run.trials = [...joined, ...(planned.run.trials ?? [])];
    return await launchRun(context, planned, options, launch);
  } catch (error) {
    await ask.released?.noteNoRun(ask.goalId);
    throw error;
  }
}

/** One request in words, with what resolving it has used up. */
class Ask {
  readonly meter: Meter;
  released: ReleasedTriggers | undefined;
  #resolution: Resolution | undefined;

  private constructor(
    private readonly context: LearningContext,
    readonly words: string,
    readonly request: ValidationRequest,
    private readonly recorded: RunOptions["context"],
  ) {
    const { maxLLMCalls, maxTokens } = context.catalogs.inForce.catalog.limits;
    this.meter = new Meter({ calls: maxLLMCalls, tokens: maxTokens });
  }

  static async of(context: LearningContext, words: string, options: RunOptions, runnable: boolean): Promise<Ask> {
    if (words.trim() === "" || words.length > LONGEST_REQUEST) {
      throw invalidOption("ask", `must be a text of 1 to ${LONGEST_REQUEST} characters`);
    }
    const request = await requestFor(
      context.catalogs.inForce,
      await context.storage.memoryIfAny(),
      { ...options, untrusted: true },
      runnable,
    );
    request.isStated = (value) => isStatedIn(words, value);
    return new Ask(context, words, request, options.context);
  }

  get goalId(): string | undefined {
    return this.#resolution?.interpretation.goal;
  }

  async resolve(): Promise<Resolution> {
    const { context, words, request } = this;
    const query = {
      catalog: context.catalogs.inForce.catalog,
      words,
      given: newFacts(request.input),
      language: undefined,
    };
    this.released = await releasedTriggers(context, query, request.principal, this.recorded);
    this.#resolution = await resolveWords(context, words, request, this.meter, this.released.phrases);
    return this.#resolution;
  }
}

function withInputs<Options extends PlanOptions>(options: Options, { interpretation }: Resolution): Options {
  return { ...options, input: Object.assign(newFacts(options.input), interpretation.input) };
}

async function planningFor(
  context: LearningContext,
  resolution: Resolution,
  options: PlanOptions,
): Promise<PlanningResult> {
  if ("goalId" in resolution) {
    const memory = await context.storage.memoryIfAny();
    const planOptions = withInputs(options, resolution);
    const purpose = { runnable: false, modelCallsSpent: resolution.interpretation.usage?.modelCalls };
    return (await planGoal(context.catalogs.inForce, memory, resolution.goalId, planOptions, purpose)).planning;
  }
  const planning = planningOf(resolution.validation);
  const reasons = ["A model proposed it, and it passed validation."];
  return { ...planning, explanation: { ...planning.explanation, reasons } };
}

async function plannedRun(
  context: LearningContext,
  ask: Ask,
  resolution: Resolution,
  options: RunOptions,
): Promise<PlannedRun> {
  const { usage, untrusted = [] } = resolution.interpretation;
  if ("goalId" in resolution) {
    const { run, compiled } = await planRun(
      context,
      resolution.goalId,
      withInputs(options, resolution),
      usage?.modelCalls,
    );
    return { run: { ...run, untrusted: [...(run.untrusted ?? []), ...untrusted], usage }, compiled };
  }
  // It is validated once more, since the catalog may have changed while the model wrote.
  const reading = { proposal: resolution.proposal, problems: [], isStated: ask.request.isStated };
  const { run, compiled } = await planProposal(context, reading, { ...options, untrusted: true });
  return { run: { ...run, usage }, compiled };
}

/** A model may read the same words differently the second time, so a key is matched on the words, before any call. */
async function earlierRun(
  context: LearningContext,
  { words, request }: Ask,
  options: RunOptions,
  launch: Launch,
): Promise<Run | undefined> {
  const { principal, input: given = {} } = request;
  const { key = "" } = options;
  const memory = await context.storage.memoryIfAny();
  const runId = await memory?.store.findByKey(principal.tenant, key);
  if (memory === undefined || runId === undefined) return undefined;

  const found = await loadEvenIfPruned(memory.store, { tenant: principal.tenant, runId });
  const inputs = newFacts();
  if ("tombstone" in found)
    return runWithKey(context, { goalId: found.tombstone.summary.goalId, principal, inputs }, options, launch);
  const { state, vault } = found;
  for (const [name, ref] of state.created.inputs) inputs[name] = ref === undefined ? undefined : vault?.get(ref);
  const wasGiven = ([name, value]: [string, unknown]): boolean =>
    Object.keys(inputs).some((held) => (factBehind(held) ?? held) === name && isDeepStrictEqual(inputs[held], value));
  if (vault !== undefined && (wordsOf(state, vault) !== words || !Object.entries(given).every(wasGiven))) {
    const message = "That key has started a run with other words or inputs. Use a new key for a new request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  return runWithKey(context, { goalId: state.created.goalId, principal, inputs }, options, launch);
}
