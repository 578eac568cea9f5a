import { z } from "zod";
import { anyObject, judgedByHandler, name } from "../operations/fields.js";
import { operation } from "../operations/operation.js";
import { reworkInput, taskInput } from "./inputs.js";

const deciding = () => import("./deciding.js");

export const planStateSchema = z
  .looseObject({
    id: z.string(),
    task: z.string(),
    phase: z.string(),
    summary: z.string(),
    steps: z.array(anyObject),
    fingerprint: z.string().describe("Names the draft that waits to be accepted.").optional(),
  })
  .meta({ id: "PlanModeState" });

/** No route names a user, so a caller reaches no plan but their own. */
const decision = { method: "post", access: "decide", answer: planStateSchema, refusals: [404, 409] } as const;

export const planModeOperations = {
  /**
   * The plan that binds every agent which acts for this user, if there has been one.
   * @example const plan = await rumo.planMode.show({ user: "ana" });
   */
  show: operation({ load: async () => (await deciding()).showPlan }),

  /**
   * The text to add to each of the agent's turns. Nothing unless a plan is under way.
   * @example const reminder = await rumo.planMode.reminder({ user: "ana" });
   */
  reminder: operation({ load: async () => (await deciding()).reminder }),

  /**
   * Starts a plan, and refuses the writes of this user's agents until it is accepted.
   * @example await rumo.planMode.enter("Move the three accounts to the new region.");
   */
  enter: operation({
    args: ["task"],
    input: taskInput.shape,
    local: { task: judgedByHandler<string>() },
    http: {
      ...decision,
      id: "enterPlanMode",
      path: "/v1/plan-mode/enter",
      access: "act",
      openToAgents: true,
      summary: "Start a plan, and refuse your agents' writes until you accept it",
      refusals: [409],
    },
    load: async () => (await deciding()).enterPlan,
  }),

  /**
   * Accepts the plan that waits. It approves no write.
   * @example await rumo.planMode.accept({ fingerprint: plan.fingerprint });
   */
  accept: operation({
    input: { fingerprint: name },
    http: {
      ...decision,
      id: "acceptPlan",
      path: "/v1/plan-mode/accept",
      summary: "Accept the plan that waits. It approves no write",
    },
    load: async () => (await deciding()).acceptPlan,
  }),

  /**
   * Sends the plan that waits back to its agent.
   * @example await rumo.planMode.rework({ step: 2, note: "Tell the owners first." });
   */
  rework: operation({
    input: reworkInput.shape,
    local: { note: judgedByHandler<string>(), step: judgedByHandler<number>().optional() },
    http: {
      ...decision,
      id: "reworkPlan",
      path: "/v1/plan-mode/rework",
      summary: "Send the plan that waits back, with a note",
    },
    load: async () => (await deciding()).reworkPlan,
  }),

  /**
   * Drops the plan that is under way.
   * @example await rumo.planMode.discard();
   */
  discard: operation({
    http: { ...decision, id: "discardPlan", path: "/v1/plan-mode/discard", summary: "Drop the plan that is under way" },
    load: async () => (await deciding()).discardPlan,
  }),
};
