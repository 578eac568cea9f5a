import { z } from "zod";
import { type AgentTool, agentTool, type ToolUse } from "../calls/agent-tool.js";
import { type Checklist, fingerprintOf, type Review } from "./checklist.js";
import { readPlanMode, stateOf } from "./deciding.js";
import { Desk } from "./desk.js";
import { type Draft, draftInput, progressInput, taskInput, taskListInput } from "./inputs.js";
import { enter, propose, requirePhase } from "./lifecycle.js";
import { declareSubtasks, updateStep, updateSubtask } from "./progress.js";
import { accountOf } from "./reminder.js";

async function deskOf({ context, principal, chat }: ToolUse): Promise<Desk> {
  return new Desk((await context.storage.memory()).store, principal, chat);
}

/** Short, since the reminder beside it has the whole plan. */
function standingOf(plan: Checklist, { principal, handoff, chat }: ToolUse): object {
  const { phase, review } = plan;
  if (phase === "finished") return { phase, summary: accountOf(plan).join("\n") };
  if (phase !== "proposed" || chat !== undefined) return { phase };
  const user = ["--user", principal.user];
  return {
    phase,
    review,
    handoff: {
      message: "A person must accept this plan, and you cannot. Hand this to the user, and call show_plan afterwards.",
      lookFirst: handoff.command?.("plan-mode", "show", ...user),
      command: handoff.command?.("plan-mode", "accept", "--fingerprint", fingerprintOf(plan), ...user),
    },
  };
}

function changing<Input>(
  tool: Pick<AgentTool<Input>, "name" | "description" | "input">,
  change: (plan: Checklist | undefined, input: Input) => Checklist,
): AgentTool {
  return agentTool({
    ...tool,
    readOnly: false,
    async call(input, use) {
      const desk = await deskOf(use);
      return standingOf(await desk.change((plan) => change(plan, input)), use);
    },
  });
}

/** A draft that the person has sent back is not reviewed again: it holds what they asked for. */
async function reviewed(
  plan: Checklist,
  draft: Draft,
  { context, principal }: ToolUse,
): Promise<{ draft: Draft; review?: Review }> {
  const { Models } = await import("../handlers/models/configuration.js");
  const { env } = context;
  const model = new Models(context.catalogs.inForceIfAny?.catalog, env, principal).find("reviewer");
  if (model === undefined || plan.rework !== undefined) return { draft };
  return (await import("./reviewer.js")).reviewDraft(model, plan.task, draft);
}

export const enterPlanMode = changing(
  {
    name: "enter_plan_mode",
    description:
      "Starts planning a task that needs three or more coordinated changes. Writes are then refused until a person accepts the plan. Make smaller changes without it.",
    input: taskInput,
  },
  (plan, { task }) => enter(plan, task),
);

export const submitPlan = agentTool({
  name: "submit_plan",
  description: "Hands the plan to a person, who accepts it, sends it back or discards it.",
  input: draftInput,
  readOnly: false,
  async call(given, use) {
    const desk = await deskOf(use);
    const { draft, review } = await reviewed(requirePhase(await desk.read(), "planning"), given, use);
    return standingOf(await desk.change((plan) => propose(plan, draft, review)), use);
  },
});

const showPlan = agentTool({
  name: "show_plan",
  description: "Shows where the plan of plan mode stands.",
  input: z.strictObject({}),
  readOnly: true,
  async call(_input, use) {
    const plan = await readPlanMode(use.context, use.principal, use.chat);
    return plan === undefined ? { phase: "none" } : { ...standingOf(plan, use), plan: stateOf(plan) };
  },
});

export const PROGRESS_TOOLS: readonly AgentTool[] = [
  changing(
    {
      name: "create_task_list",
      description:
        "Declares 1 to 10 subtasks for the current step of the plan. The step's writes are refused before it.",
      input: taskListInput,
    },
    (plan, { tasks }) => declareSubtasks(plan, tasks),
  ),
  changing(
    { name: "update_task", description: "Sets the status of a subtask of the current step.", input: progressInput },
    updateSubtask,
  ),
  changing(
    {
      name: "update_plan_step",
      description: "Sets the status of a step of the plan. Steps are completed in order.",
      input: progressInput,
    },
    updateStep,
  ),
];

export const PLAN_MODE_TOOLS: readonly AgentTool[] = [enterPlanMode, submitPlan, showPlan, ...PROGRESS_TOOLS];
