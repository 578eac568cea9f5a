import { z } from "@hono/zod-openapi";
import { reworkInput, taskInput } from "../../plan-mode/inputs.js";
import { route } from "../http/route.js";
import { anyObject } from "../schemas/answers.js";
import { name } from "../schemas/requests.js";

const planSchema = z
  .looseObject({
    id: z.string(),
    task: z.string(),
    phase: z.string(),
    summary: z.string(),
    steps: z.array(anyObject),
    fingerprint: z.string().describe("Names the draft that waits to be accepted.").optional(),
  })
  .openapi("PlanModeState");

/** No route names a user, so a caller reaches no plan but their own. */
const decision = { method: "post", access: "decide", answer: planSchema, refusals: [404, 409] } as const;

const show = route({
  operationId: "getPlanMode",
  method: "get",
  path: "/v1/plan-mode",
  summary: "The plan that binds the agents which act for you",
  description: "`plan` is absent if there has been none, and `reminder` unless one is under way.",
  access: "read",
  answer: z.looseObject({ plan: planSchema.optional(), reminder: z.string().optional() }),
  async handle({ service, caller }) {
    const { planMode } = service.rumo;
    return { plan: await planMode.show(caller), reminder: await planMode.reminder(caller) };
  },
});

const enter = route({
  operationId: "enterPlanMode",
  method: "post",
  path: "/v1/plan-mode/enter",
  summary: "Start a plan, and refuse your agents' writes until you accept it",
  access: "act",
  body: taskInput,
  answer: planSchema,
  refusals: [409],
  handle: ({ service, caller, body }) => service.rumo.planMode.enter(body.task, caller),
});

const accept = route({
  ...decision,
  operationId: "acceptPlan",
  path: "/v1/plan-mode/accept",
  summary: "Accept the plan that waits. It approves no write",
  body: z.strictObject({ fingerprint: name }),
  handle: ({ service, caller, body }) => service.rumo.planMode.accept({ ...body, ...caller }),
});

const rework = route({
  ...decision,
  operationId: "reworkPlan",
  path: "/v1/plan-mode/rework",
  summary: "Send the plan that waits back, with a note",
  body: reworkInput,
  handle: ({ service, caller, body }) => service.rumo.planMode.rework({ ...body, ...caller }),
});

const discard = route({
  ...decision,
  operationId: "discardPlan",
  path: "/v1/plan-mode/discard",
  summary: "Drop the plan that is under way",
  handle: ({ service, caller }) => service.rumo.planMode.discard(caller),
});

export const planModeRoutes = [show, enter, accept, rework, discard];
