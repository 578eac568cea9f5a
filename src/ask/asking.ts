import { isDeepStrictEqual } from "node:util";
import { planningOf } from "../engines/remainder/judge.js";
import { Meter } from "../handlers/models/meter.js";
import type { AskedPlanning } from "../model/asking.js";
import { RumoError } from "../model/diagnostic.js";
import { newFacts } from "../model/facts.js";
import type { PlanningResult } from "../model/planning.js";
import type { Run } from "../model/run.js";
import { PlanRejectedError } from "../model/validation.js";
import { invalidOption, nameOption } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { PlanOptions, RunOptions } from "../operations/options.js";
import { factBehind } from "../planner/validate/literals.js";
import type { ValidationRequest } from "../planner/validate/review.js";
import { planGoal } from "../runs/planning.js";
import {
  ASKED,
  type AskedOptions,
  driveOf,
  identifiersFor,
  launchRun,
  newRunOf,
  runWithKey,
} from "../runs/starting.js";
import { JOINED_TRIALS, type TriedRunOptions } from "../runs/trials.js";
import { requestFor, runProposal } from "../runs/validating.js";
import { loadRun } from "../store/load-run.js";
import { wordsOf } from "./asked-runs.js";
import { type ReleasedTriggers, releasedTriggers } from "./released-triggers.js";
import { type Resolution, resolveWords, usageOn } from "./resolution.js";
import { isStatedIn } from "./stated.js";

const LONGEST_REQUEST = 8000;

/** Plans a request in words. A rejected proposal is a result with no plan, as it is for a goal. */
export async function planAsk(workspace: Workspace, words: string, options: PlanOptions): Promise<AskedPlanning> {
  const ask = await Ask.of(workspace, words, options, false);
  try {
    const resolution = await ask.resolve();
    const planning = await planningFor(workspace, resolution, options);
    return { ...planning, interpretation: resolution.interpretation, usage: usageOn(ask.meter) };
  } catch (error) {
    if (!(error instanceof PlanRejectedError)) throw error;
    return { ...planningOf({ valid: false, problems: error.problems }), usage: usageOn(ask.meter) };
  }
}

export async function runAsk(workspace: Workspace, words: string, options: RunOptions): Promise<Run> {
  const ask = await Ask.of(workspace, words, options, true);
  // A bad option should cost no model call.
  driveOf(options);
  identifiersFor(options);
  const asked: AskedOptions = { ...options, [ASKED]: [words, ask.request.input ?? {}] };
  const earlier = options.key === undefined ? undefined : await earlierRun(workspace, ask, asked);
  if (earlier !== undefined) return earlier;
  try {
    return await start(workspace, ask, await ask.resolve(), {
      ...asked,
      context: { ...options.context, ask: words },
      [JOINED_TRIALS]: ask.released?.trials(ask.goalId),
    });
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
    private readonly workspace: Workspace,
    readonly words: string,
    readonly request: ValidationRequest,
    private readonly context: RunOptions["context"],
  ) {
    const { maxLLMCalls, maxTokens } = workspace.compiled.catalog.limits;
    this.meter = new Meter({ calls: maxLLMCalls, tokens: maxTokens });
  }

  static async of(workspace: Workspace, words: string, options: RunOptions, runnable: boolean): Promise<Ask> {
    if (typeof words !== "string" || words.trim() === "" || words.length > LONGEST_REQUEST) {
      throw invalidOption("ask", `must be a text of 1 to ${LONGEST_REQUEST} characters`);
    }
    const request = await requestFor(
      workspace.compiled,
      await workspace.memoryIfAny(),
      { ...options, untrusted: true },
      runnable,
    );
    request.isStated = (value) => isStatedIn(words, value);
    return new Ask(workspace, words, request, options.context);
  }

  get goalId(): string | undefined {
    return this.#resolution?.interpretation.goal;
  }

  async resolve(): Promise<Resolution> {
    const { workspace, words, request } = this;
    const query = { catalog: workspace.compiled.catalog, words, given: newFacts(request.input), language: undefined };
    this.released = await releasedTriggers(workspace, query, request.principal, this.context);
    this.#resolution = await resolveWords(workspace, words, request, this.meter, this.released.phrases);
    return this.#resolution;
  }
}

function withInputs<Options extends PlanOptions>(options: Options, { interpretation }: Resolution): Options {
  return { ...options, input: Object.assign(newFacts(options.input), interpretation.input) };
}

async function planningFor(
  workspace: Workspace,
  resolution: Resolution,
  options: PlanOptions,
): Promise<PlanningResult> {
  if ("goalId" in resolution) {
    const memory = await workspace.memoryIfAny();
    const planOptions = withInputs(options, resolution);
    const purpose = { runnable: false, modelCallsSpent: resolution.interpretation.usage?.modelCalls };
    return (await planGoal(workspace.compiled, memory, resolution.goalId, planOptions, purpose)).planning;
  }
  const planning = planningOf(resolution.validation);
  const reasons = ["A model proposed it, and it passed validation."];
  return { ...planning, explanation: { ...planning.explanation, reasons } };
}

async function start(workspace: Workspace, ask: Ask, resolution: Resolution, options: TriedRunOptions): Promise<Run> {
  const { usage, untrusted = [] } = resolution.interpretation;
  if ("proposal" in resolution) {
    // It is validated once more, since the catalog may have changed while the model wrote.
    const reading = { proposal: resolution.proposal, problems: [], isStated: ask.request.isStated };
    return runProposal(workspace, reading, { ...options, untrusted: true }, usage);
  }
  const { compiled } = workspace;
  const memory = await workspace.memoryIfAny();
  const purpose = { runnable: true, modelCallsSpent: usage?.modelCalls };
  const planned = await planGoal(compiled, memory, resolution.goalId, withInputs(options, resolution), purpose);
  const run = newRunOf(planned, options);
  return launchRun(
    workspace,
    compiled,
    { ...run, untrusted: [...(run.untrusted ?? []), ...untrusted], usage },
    options,
  );
}

/** A model may read the same words differently the second time, so a key is matched on the words, before any call. */
async function earlierRun(
  workspace: Workspace,
  { words, request }: Ask,
  options: AskedOptions,
): Promise<Run | undefined> {
  const { principal, input: given = {} } = request;
  const key = nameOption("key", options.key);
  const memory = await workspace.memoryIfAny();
  const runId = await memory?.store.findByKey(principal.tenant, key);
  if (memory === undefined || runId === undefined) return undefined;

  const { state, vault } = await loadRun(memory.store, { tenant: principal.tenant, runId });
  const inputs = newFacts();
  for (const [name, ref] of state.created.inputs) inputs[name] = ref === undefined ? undefined : vault?.get(ref);
  const wasGiven = ([name, value]: [string, unknown]): boolean =>
    Object.keys(inputs).some((held) => (factBehind(held) ?? held) === name && isDeepStrictEqual(inputs[held], value));
  if (vault !== undefined && (wordsOf(state, vault) !== words || !Object.entries(given).every(wasGiven))) {
    const message = "That key has started a run with other words or inputs. Use a new key for a new request.";
    throw new RumoError("conflict", "KEY_REUSED", message);
  }
  return runWithKey(workspace, options, { goalId: state.created.goalId, principal, inputs });
}
