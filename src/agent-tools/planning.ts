import { z } from "zod";
import { agentTool } from "../calls/agent-tool.js";
import { OBJECTIVES } from "../model/goal.js";
import type { Plan } from "../model/plan.js";
import type { PlanningResult } from "../model/planning.js";
import type { PlanDocument } from "../model/validation.js";
import { plan as planOfGoal } from "../runs/planning.js";
import { viewWithheldSimulation } from "../runs/withholding/withheld-views.js";
import { goalOrPlan } from "./work.js";

const goalFields = {
  goal: z.string().describe("The id of a goal, from list_goals."),
  input: z.record(z.string(), z.unknown()).optional().describe("The inputs, by name."),
  objective: z.enum(OBJECTIVES).optional(),
};

/** Left open, so that the validator can report every problem of a plan at once. */
const planField = z
  .union([z.record(z.string(), z.unknown()), z.string()])
  .describe(
    '{ "steps": [{ "id", "capabilityId", "input", "dependsOn" }], "outputs": [fact] }. An input is a literal, or ' +
      '{ "$step": id, "path": "fact" or "fact.part" }. A fact that an earlier step provides may be left out of "input". ' +
      "What a guard reads must come whole from an earlier step. A write's check is added for you.",
  )
  .transform((document) => document as unknown as PlanDocument | string);

export const workFields = { ...goalFields, goal: goalFields.goal.optional(), plan: planField.optional() };

export const plan = agentTool({
  name: "plan",
  description: "Chooses the best allowed plan for a goal, or says why there is none. It calls nothing.",
  input: z.strictObject(goalFields),
  readOnly: true,
  async call({ goal, ...request }, { context, principal }) {
    return planningForAgent(await planOfGoal(context, goal, { ...request, ...principal }));
  },
});

export const simulate = agentTool({
  name: "simulate",
  description: "Shows what a goal, or a plan of your own, would do. It makes the reads for real, and sends no write.",
  input: z.strictObject(workFields),
  readOnly: true,
  async call(request, { context, principal }) {
    const work = goalOrPlan(request);
    const { simulateGoal, simulatePlan } = await import("../runs/simulating.js");
    const options = { input: request.input, objective: request.objective, ...principal };
    const { planning, ...simulation } =
      "goal" in work
        ? await simulateGoal(context, work.goal, options, viewWithheldSimulation)
        : await simulatePlan(context, work.plan, options, viewWithheldSimulation);
    const reasons = planning.status === "PLANNED" ? undefined : planning.rejectedReasons;
    return { ...simulation, reasons };
  },
});

export const validate = agentTool({
  name: "validate",
  description:
    "Judges a plan of your own against the catalog, its guards and policy, and lists every problem. It calls nothing.",
  input: z.strictObject({ plan: planField, input: goalFields.input }),
  readOnly: true,
  async call({ plan: document, input }, { context, principal }) {
    const { validatePlan } = await import("../runs/validating.js");
    const validation = await validatePlan(context, document, { input, ...principal });
    return { ...validation, plan: validation.plan && planForAgent(validation.plan) };
  },
});

/** Without the digests and scores, which would only fill the agent's context. */
function planForAgent({ planId, steps, estimate, riskLevel, requiresConfirmation, each }: Plan): object {
  return {
    planId,
    steps: steps.map(({ id, capabilityId, effect, dependsOn, verifies, confirmations }) => ({
      id,
      capabilityId,
      effect,
      dependsOn,
      verifies,
      confirmations,
    })),
    forEachItem: each && planForAgent(each.item),
    estimate,
    riskLevel,
    requiresConfirmation,
  };
}

function planningForAgent({ status, selectedPlan, explanation, rejectedReasons, warnings }: PlanningResult): object {
  return {
    status,
    selectedPlan: selectedPlan && planForAgent(selectedPlan),
    reasons: explanation.reasons,
    rejectedReasons,
    warnings,
  };
}
