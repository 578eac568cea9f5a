import { z } from "@hono/zod-openapi";
import type { PlanDocument } from "../../model/validation.js";
import { requireAccess } from "../auth/access.js";
import { route } from "../http/route.js";
import { planningSchema, simulationSchema, validationSchema } from "../schemas/answers.js";
import { askField, contextField, factValues, name, planDocument, planFields, untrusted } from "../schemas/requests.js";

const plan = route({
  operationId: "plan",
  method: "post",
  path: "/v1/plans",
  summary: "Choose and explain a plan",
  description: "It calls no handler and stores nothing. With no plan it still answers 200, and `status` says why.",
  access: "read",
  body: z
    .strictObject({ goal: name.optional(), ask: askField, ...planFields, context: contextField })
    .refine(({ goal, ask }) => (goal === undefined) !== (ask === undefined), 'Give either "goal" or "ask"'),
  answer: planningSchema,
  refusals: [422],
  handle({ service, caller, body }) {
    const options = { ...body, ...caller };
    if (body.goal !== undefined) return service.rumo.plan(body.goal, options);
    // It may call a model, which costs money.
    requireAccess(caller, "act");
    return service.rumo.planAsk(body.ask ?? "", options);
  },
});

const simulate = route({
  operationId: "simulate",
  method: "post",
  path: "/v1/simulations",
  summary: "See what would happen",
  description: "It calls reads and dry runs only, and stores nothing.",
  access: "act",
  body: z.strictObject({
    goal: name,
    ...planFields,
    suppose: factValues.describe("Values to take as given, in place of the steps that provide them.").optional(),
  }),
  answer: simulationSchema,
  handle: ({ service, caller, body }) => service.rumo.simulate(body.goal, { ...body, ...caller }),
});

const validate = route({
  operationId: "validate",
  method: "post",
  path: "/v1/validations",
  summary: "Judge a plan that something else wrote",
  access: "read",
  body: z.strictObject({ plan: planDocument, ...planFields, untrusted }),
  answer: validationSchema,
  handle: ({ service, caller, body }) =>
    service.rumo.validate(body.plan as PlanDocument | string, { ...body, ...caller }),
});

export const planRoutes = [plan, simulate, validate];
