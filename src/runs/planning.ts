import { checkGoalInputs, goalOf } from "../catalog/inputs.js";
import type { CompiledCatalog } from "../engines/compiled-catalog.js";
import { conditionsFor, type Memory, planWith } from "../engines/conditions.js";
import { encodedInputs } from "../engines/evidence/find.js";
import { requireListedTenant } from "../handlers/environment.js";
import { decodeValue, encodeValue } from "../model/codec.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import { type Facts, newFacts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import type { PlanningRequest, PlanningResult } from "../model/planning.js";
import type { Trial } from "../model/released.js";
import { factsOfCall, goalIdOfTool } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import { invalidOption, principalOf } from "../operations/identity.js";
import type { PlanOptions } from "./options.js";
import { preferencesOf } from "./options.js";
import { taskOf, trialsOf } from "./trials.js";

export interface PlannedGoal {
  goal: Goal;
  request: PlanningRequest;
  planning: PlanningResult;
  /** The trials of releases in which a run of it would take part. */
  trials?: readonly Trial[];
}

export interface Purpose {
  /** Every input must be given, and every step must have a handler. */
  runnable: boolean;
  /** Values to suppose, beside the goal's inputs. */
  supposed?: Facts;
  /** In reading a request in words. */
  modelCallsSpent?: number | undefined;
}

export async function plan(context: Context, goalOrTool: string, options: PlanOptions): Promise<PlanningResult> {
  // As a goal may be planned without its inputs, so a call may without its arguments.
  const input = Object.keys(options.input ?? {}).length === 0 ? undefined : options.input;
  const { compiled, goalId, asked } = await subjectOf(context, goalOrTool, { ...options, input });
  return (await planGoal(compiled, await context.storage.memoryIfAny(), goalId, asked, { runnable: false })).planning;
}

/** A goal of the catalog, or else an agent's call of that tool, with `input` as its arguments. */
export async function subjectOf<Options extends PlanOptions>(
  { catalogs, tools }: Context,
  name: string,
  options: Options,
): Promise<{ compiled: CompiledCatalog; goalId: string; asked: Options }> {
  const isGoal = catalogs.inForceIfAny?.catalog.goals.has(name);
  const tool = isGoal ? undefined : await tools.described(name, principalOf(options));
  if (tool === undefined) return { compiled: catalogs.inForce, goalId: name, asked: options };
  const input = factsOfCall(name, options.input);
  return { compiled: tool.compiled, goalId: goalIdOfTool(name), asked: { ...options, agent: true, input } };
}

/** Checks a request against the catalog, and plans it under the conditions of the moment. */
export async function planGoal(
  compiled: CompiledCatalog,
  memory: Memory | undefined,
  goalId: string,
  options: PlanOptions,
  { runnable, supposed, modelCallsSpent }: Purpose,
): Promise<PlannedGoal> {
  const { catalog } = compiled;
  const goal = goalOf(catalog, goalId);
  const principal = principalOf(options);
  requireListedTenant(catalog, principal);
  const preferences = preferencesOf(options);
  const facts = inputsOf(compiled, goal, options, !runnable || supposed !== undefined);
  Object.assign(facts, supposed);
  const { down } = options;
  const unknown = down?.find((id) => !catalog.capabilities.has(id));
  if (unknown !== undefined) throw invalidOption("down", `names "${unknown}", which is not a capability`);

  const inputs = (): Map<string, string> => encodedInputs(facts);
  const task = (): string => taskOf(options, [principal.user, goal.id, [...inputs()].sort()]);
  const assignment = await memory?.releases?.assign(catalog, principal.tenant, goal.id, task);
  const { released } = assignment ?? {};
  const conditions = await conditionsFor(memory, { catalog, principal, goalId: goal.id, released, down, inputs });
  const now = Date.now();
  const request = { goalId: goal.id, principal, now, facts, preferences, conditions, runnable, modelCallsSpent };
  const planFor = (asked: PlanningRequest): Promise<PlanningResult> => planWith(compiled, memory, asked);
  const planning = await planFor(request);
  const chosen = runnable ? planning.selectedPlan : undefined;
  return {
    goal,
    request,
    planning,
    trials: assignment && chosen && (await trialsOf(assignment, planFor, request, chosen)),
  };
}

export function inputsOf(
  { catalog }: CompiledCatalog,
  goal: Goal,
  { input = {} }: PlanOptions,
  partial: boolean,
): Facts {
  return checkGoalInputs(catalog, goal, asStored(input), { partial });
}

/** The values as a run will read them back, so that the caller's later changes to them reach nothing. */
export function asStored(values: Readonly<Record<string, unknown>>): Facts {
  const facts = newFacts();
  for (const [name, value] of Object.entries(values)) {
    try {
      if (value !== undefined) facts[name] = typeof value === "string" ? value : decodeValue(encodeValue(value));
    } catch (error) {
      throw new RumoError("invalid", "INVALID_INPUT", `"${name}": ${messageOf(error)}`);
    }
  }
  return facts;
}
