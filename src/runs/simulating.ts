import { planningOf } from "../engines/remainder/judge.js";
import { simulateRun } from "../engines/simulate.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import type { Facts } from "../model/facts.js";
import type { Simulation } from "../model/simulation.js";
import { type PlanDocument, PlanRejectedError } from "../model/validation.js";
import type { Context } from "../operations/context.js";
import { viewSimulation } from "../runtime/view/simulation.js";
import type { SimulateOptions, ValidateOptions } from "./options.js";
import { asStored, planGoal, subjectOf } from "./planning.js";
import { newRunOf } from "./starting.js";
import { prepareRun, readPlan } from "./validating.js";

export async function simulateGoal(
  context: Context,
  goalOrTool: string,
  given: SimulateOptions,
  view = viewSimulation,
): Promise<Simulation> {
  const {
    compiled,
    goalId,
    asked: options,
  } = await subjectOf(context, goalOrTool, { ...given, input: given.input ?? {} });
  const supposed = checkSupposed(compiled.catalog, asStored(options.suppose ?? {}));
  const memory = await context.storage.memoryIfAny();
  const planned = await planGoal(compiled, memory, goalId, options, { runnable: false, supposed });
  const missing = planned.goal.inputs.find((name) => !(name in planned.request.facts));
  if (missing !== undefined) {
    throw new RumoError("invalid", "MISSING_INPUT", `The goal "${planned.goal.id}" needs the input "${missing}".`);
  }
  const run = planned.planning.status === "PLANNED" ? newRunOf(planned, options) : undefined;
  if (run !== undefined) await context.admitSimulation(run);
  const session = run && (await simulateRun(run, compiled, memory));
  return view(planned.planning, Object.keys(supposed), session);
}

/** The same for a plan from elsewhere. Rejects with a `PlanRejectedError` if it is not valid. */
export async function simulatePlan(
  context: Context,
  plan: PlanDocument | string,
  options: ValidateOptions,
  view = viewSimulation,
): Promise<Simulation> {
  const compiled = context.catalogs.inForce;
  const reading = readPlan(plan);
  const { run } = await prepareRun(compiled, await context.storage.memoryIfAny(), reading, options, false);
  if (run === undefined) throw new PlanRejectedError(reading.problems);
  await context.admitSimulation(run);
  const session = await simulateRun(run, compiled, await context.storage.memoryIfAny());
  return view(planningOf({ valid: true, problems: [], plan: run.plan }), [], session);
}

function checkSupposed(catalog: Catalog, supposed: Facts): Facts {
  const isInput = (name: string): boolean =>
    [...catalog.goals.values()].some((goal) => goal.inputs.includes(name) || goal.optional.includes(name));
  for (const [name, value] of Object.entries(supposed)) {
    const known = catalog.providers.has(name) || isInput(name);
    const problem = known ? catalog.checkFact(name, value) : "the catalog has no such fact";
    if (problem !== undefined)
      throw new RumoError("invalid", "INVALID_INPUT", `"${name}" cannot be supposed: ${problem}`);
  }
  return supposed;
}
