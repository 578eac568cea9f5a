import { newFacts } from "../model/facts.js";
import type { PlanningResult } from "../model/planning.js";
import { factsOfCall, goalIdOfTool, TOOL_MARK } from "../model/tool-call.js";
import { type PlanProblem, PlanRejectedError } from "../model/validation.js";
import type { PlannedRun } from "../operations/context.js";
import { recordDeniedGoal } from "../runs/denials/of-goal.js";
import type { RecordedDenial } from "../runs/denials/record.js";
import { planGoal } from "../runs/planning.js";
import { newRunOf } from "../runs/starting.js";
import type { GovernedTool } from "./tool.js";
import type { CallContext, ToolCaller } from "./tool-call.js";

/** A call was denied as it was planned. */
export class CallDeniedError extends PlanRejectedError {
  readonly recorded: RecordedDenial | undefined;

  constructor(problems: readonly PlanProblem[], recorded: RecordedDenial | undefined) {
    super(problems);
    this.recorded = recorded;
  }
}

/** The reads that a tool's rules need, its call, and its check. Rejects with a `PlanRejectedError` if there is no plan. */
export async function planCall(
  context: CallContext,
  tool: GovernedTool,
  input: unknown,
  caller: ToolCaller,
): Promise<PlannedRun> {
  const { tools, storage } = context;
  const compiled = await tools.catalogOf(tool);
  // With one way to do it, nothing that is remembered of other runs could change the plan.
  const memory = compiled.catalog.capabilities.size === 1 ? undefined : await storage.memory();
  const options = { ...caller.principal, context: caller.context, input: factsOfCall(tool.name, input) };
  const planned = await planGoal(compiled, memory, goalIdOfTool(tool.name), options, { runnable: true });
  const { status } = planned.planning;
  if (status === "BUDGET_EXCEEDED") throw new PlanRejectedError(problemsOf(planned.planning, "CAPABILITY_UNAVAILABLE"));
  if (status !== "PLANNED") {
    const problems = problemsOf(planned.planning, status === "DENIED" ? "POLICY_DENIED" : "CONSTRAINT_VIOLATED");
    throw new CallDeniedError(problems, await recordDeniedGoal(context, compiled, planned, caller, tool.name));
  }
  const run = newRunOf(planned, options);
  return { run: { ...run, inputs: newFacts({ ...run.inputs, [TOOL_MARK]: true }) }, compiled };
}

function problemsOf({ rejectedReasons }: PlanningResult, code: string): PlanProblem[] {
  return rejectedReasons.map((reason) => ({ code, message: reason.replace(/\.?$/, ".") }));
}
