import { z } from "zod";
import { taskMemoryOperations } from "../../learning/operations.js";
import { thresholdFields } from "../../learning/options.js";
import { anyObject, name } from "../../operations/fields.js";
import { planStateSchema } from "../../plan-mode/operations.js";
import { outcomeElsewhere } from "../../worker-gates/elsewhere.js";
import { workerReport } from "../../worker-gates/gates.js";
import { verdictSchema } from "../../worker-gates/operations.js";
import { actingAs } from "../auth/access.js";
import { type Call, route } from "../http/route.js";

// These operations have another shape over HTTP than in the library: two share one answer, or one has two routes.

const reading = { method: "get", access: "read", openToAgents: true } as const;

const showPlan = route({
  ...reading,
  operationId: "getPlanMode",
  path: "/v1/plan-mode",
  summary: "The plan that binds the agents which act for you",
  description: "`plan` is absent if there has been none, and `reminder` unless one is under way.",
  answer: z.looseObject({ plan: planStateSchema.optional(), reminder: z.string().optional() }),
  async handle({ service: { rumo }, caller: { tenant, user } }) {
    return {
      plan: await rumo.planMode.show({ tenant, user }),
      reminder: await rumo.planMode.reminder({ tenant, user }),
    };
  },
});

const outcome = route({
  ...reading,
  operationId: "judgeWorkerOutcome",
  method: "post",
  path: "/v1/agents/outcomes",
  summary: "Compare what a registered worker touched with what it declared",
  body: workerReport.extend({ runId: name }).strict(),
  answer: verdictSchema.extend({ processState: z.string(), contractDecision: z.string() }),
  handle: ({ service, caller, body }) => outcomeElsewhere(service.store, caller.tenant, body),
});

const keepMs = taskMemoryOperations.retention.input.keepMs.unwrap();
const retention = {
  path: "/v1/learning/retention",
  answer: z.looseObject({ keepMs }),
  handle: ({ service, caller: { tenant }, body }: Call<object | undefined>) =>
    service.scanner.scan("perform", { name: "learn.retention", fields: { ...body, tenant }, tenant }),
};

const readRetention = route({
  ...reading,
  ...retention,
  operationId: "getRetention",
  summary: "How long the tenant's tasks are kept",
});

const setRetention = route({
  ...retention,
  operationId: "setRetention",
  method: "post",
  summary: "Set how long the tenant's tasks are kept, and erase those that are older",
  access: "admin",
  body: z.strictObject({ keepMs }),
});

const thresholds = { path: "/v1/learning/thresholds", answer: z.looseObject({ thresholds: anyObject }) };

const readThresholds = route({
  ...reading,
  ...thresholds,
  operationId: "getThresholds",
  summary: "The evidence that a suggestion needs, by category",
  handle: ({ service, caller }) => service.rumo.learn.thresholds({ tenant: caller.tenant }),
});

const setThreshold = route({
  ...thresholds,
  operationId: "setThreshold",
  method: "post",
  summary: "Set the evidence that one category needs",
  access: "review",
  body: z.strictObject({ ...thresholdFields, category: thresholdFields.category.unwrap() }),
  handle: ({ service, caller, body }) => service.rumo.learn.thresholds({ ...body, ...actingAs(caller, "review") }),
});

export const reshapedRoutes = [showPlan, outcome, readRetention, setRetention, readThresholds, setThreshold];
