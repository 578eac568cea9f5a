import { newFacts } from "../model/facts.js";
import type { PlanningResult } from "../model/planning.js";
import { factsOfCall, goalIdOfTool, TOOL_MARK } from "../model/tool-call.js";
import { PlanRejectedError } from "../model/validation.js";
import type { PlannedRun } from "../operations/context.js";
import { planGoal } from "../runs/planning.js";
import { newRunOf } from "../runs/starting.js";
import type { GovernedTool } from "./tool.js";
import type { CallContext, ToolCaller } from "./tool-call.js";

/** The reads that a tool's rules need, its call, and its check. Rejects with a `PlanRejectedError` if there is no plan. */
export async function planCall(
  { tools, storage }: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<PlannedRun> {
  const compiled = await tools.catalogOf(tool);
  // With one way to do it, nothing that is remembered of other runs could change the plan.
  const memory = compiled.catalog.capabilities.size === 1 ? undefined : await storage.memory();
  const options = { ...caller.principal, context: caller.context, input: factsOfCall(tool.name, input) };
  const planned = await planGoal(compiled, memory, goalIdOfTool(tool.name), options, { runnable: true });
  if (planned.planning.status !== "PLANNED") throw rejection(planned.planning);
  const run = newRunOf(planned, options);
  return { run: { ...run, inputs: newFacts({ ...run.inputs, [TOOL_MARK]: true }) }, compiled };
}

function rejection({ status, rejectedReasons }: PlanningResult): PlanRejectedError {
  const refused = status === "DENIED" ? "POLICY_DENIED" : "CONSTRAINT_VIOLATED";
  const code = status === "BUDGET_EXCEEDED" ? "CAPABILITY_UNAVAILABLE" : refused;
  return new PlanRejectedError(rejectedReasons.map((reason) => ({ code, message: reason.replace(/\.?$/, ".") })));
}
