import { z } from "@hono/zod-openapi";
import { Protection } from "../../policy/protection.js";
import { judgeWorkerPlan } from "../../policy/worker/gates.js";
import { judgeOutcome } from "../../policy/worker/outcome.js";
import { workerReport } from "../../worker-gates/operations.js";
import { findEntry } from "../../worker-gates/registry.js";
import { route } from "../http/route.js";
import { name } from "../schemas/requests.js";

/** A caller's paths are on the caller's machine, and the service's own must not show through them. */
const ELSEWHERE = new Protection("/");

const spec = z.looseObject({ runId: name.optional() }).describe("A worker spec. A missing field is a blocker.");
const verdict = z.looseObject({ blockers: z.array(z.string()), dispatchAllowed: z.literal(false) });
const gate = { method: "post", access: "read", answer: verdict.extend({ decision: z.string() }) } as const;

const readiness = route({
  ...gate,
  operationId: "judgeWorkerReadiness",
  path: "/v1/agents/readiness",
  summary: "Whether a worker spec is bounded enough to run",
  body: z.strictObject({ spec }),
  handle: ({ service, body }) => service.rumo.agents.readiness(body.spec),
});

const plan = route({
  ...gate,
  operationId: "judgeWorkerPlan",
  path: "/v1/agents/plans",
  summary: "Whether one slice of work is stated fully enough for an operator to decide on",
  body: z.strictObject({ spec }),
  handle: ({ body }) => judgeWorkerPlan(body.spec, ELSEWHERE),
});

const register = route({
  ...gate,
  operationId: "registerWorker",
  path: "/v1/agents/registrations",
  summary: "The registry entry that a worker spec makes. It is stored only with `apply`",
  access: "act",
  body: z.strictObject({ spec, apply: z.boolean().optional() }),
  handle: ({ service, caller, body }) =>
    service.rumo.agents.register(body.spec, { apply: body.apply, tenant: caller.tenant }),
});

const outcome = route({
  ...gate,
  operationId: "judgeWorkerOutcome",
  path: "/v1/agents/outcomes",
  summary: "Compare what a registered worker touched with what it declared",
  body: workerReport.extend({ runId: name }).strict(),
  answer: verdict.extend({ processState: z.string(), contractDecision: z.string() }),
  async handle({ service, caller, body }) {
    const stored = await findEntry(service.store, caller.tenant, body.runId);
    return judgeOutcome(stored?.entry, body, ELSEWHERE.root);
  },
});

const check = z.looseObject({
  id: z.string(),
  dimension: z.string(),
  passed: z.boolean(),
  mend: z.string().optional(),
  capabilityIds: z.array(z.string()).optional(),
});

const calibration = route({
  operationId: "getCalibration",
  method: "get",
  path: "/v1/agents/calibration",
  summary: "The catalog's score for governance, boundedness and observability",
  access: "read",
  answer: z.looseObject({
    score: z.number(),
    dimensions: z.object({ governance: z.number(), boundedness: z.number(), observability: z.number() }),
    recommendationCode: z.string(),
    checks: z.array(check),
  }),
  handle: ({ service, caller }) => service.rumo.agents.calibrate({ tenant: caller.tenant }),
});

export const agentRoutes = [readiness, plan, register, outcome, calibration];
