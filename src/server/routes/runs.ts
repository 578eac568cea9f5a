import { z } from "@hono/zod-openapi";
import { LANGUAGES } from "../../model/planning.js";
import { RUN_STATUSES, type Run } from "../../model/run.js";
import type { PlanDocument } from "../../model/validation.js";
import type { Rumo } from "../../rumo.js";
import type { RunPlanOptions } from "../../runs/validating.js";
import { requireAccess } from "../auth/access.js";
import { route } from "../http/route.js";
import { anyObject, runListSchema, runSchema } from "../schemas/answers.js";
import {
  askField,
  choice,
  contextField,
  name,
  planDocument,
  planFields,
  untrusted,
  waitQuery,
  wholeNumber,
} from "../schemas/requests.js";
import { withLink } from "../service.js";

const startBody = z
  .strictObject({
    goal: name.optional(),
    plan: planDocument.optional(),
    ask: askField,
    ...planFields,
    untrusted,
    context: contextField,
    priority: z.int().min(0).max(1000).describe("Among the tenant's queued runs, higher goes first.").optional(),
    yes: z.boolean().describe("Answers the confirmations that name no role.").optional(),
  })
  .refine(
    ({ goal, plan, ask }) => [goal, plan, ask].filter((each) => each !== undefined).length === 1,
    'Give one of "goal", "plan" and "ask"',
  );

function startRun(rumo: Rumo, { goal, plan, ask }: z.output<typeof startBody>, options: RunPlanOptions): Promise<Run> {
  if (goal !== undefined) return rumo.run(goal, options);
  return ask === undefined ? rumo.runPlan(plan as PlanDocument | string, options) : rumo.ask(ask, options);
}

const start = route({
  operationId: "startRun",
  method: "post",
  path: "/v1/runs",
  summary: "Start a run, of a goal, a plan or a request in words",
  description: "It answers once the run is on disk. From then on the run is never dropped.",
  access: "act",
  headers: z.object({ "Idempotency-Key": name.describe("The same key gives the same run.").optional() }),
  query: waitQuery(0),
  body: startBody,
  status: 202,
  answer: runSchema,
  refusals: [409, 422],
  async handle({ service, caller, body, query, context }) {
    if (body.yes) requireAccess(caller, "decide");
    const { rumo, watcher } = service;
    const key = context.env.incoming.headers["idempotency-key"]?.toString();
    const options = { ...body, ...caller, key, until: "stored" } as const;
    const stored = await startRun(rumo, body, options);
    const run = withLink(service, await watcher.settled(stored, query.waitMs));
    context.env.outgoing.setHeader("location", `/v1/runs/${run.runId}`);
    return run;
  },
});

const list = route({
  operationId: "listRuns",
  method: "get",
  path: "/v1/runs",
  summary: "List the tenant's runs, newest first",
  description: "An agent gets only its own user's.",
  access: "read",
  query: z.strictObject({
    status: choice(RUN_STATUSES).optional(),
    goal: name.optional(),
    requester: name.optional(),
    limit: wholeNumber(1, 1000).describe("Default 50.").optional(),
    cursor: name.describe("An earlier page's `next`.").optional(),
  }),
  answer: runListSchema,
  handle: ({ service, caller, query }) => service.rumo.runs({ ...query, tenant: caller.tenant }),
});

const show = route({
  operationId: "getRun",
  method: "get",
  path: "/v1/runs/{id}",
  summary: "Show a run",
  access: "read",
  query: waitQuery(0),
  answer: runSchema,
  refusals: [404],
  async handle({ service, caller, id, query }) {
    const run = await service.rumo.show(id, caller);
    return withLink(service, await service.watcher.settled(run, query.waitMs));
  },
});

const explain = route({
  operationId: "explainRun",
  method: "get",
  path: "/v1/runs/{id}/explain",
  summary: "Explain a run's plan, its replans and its outcome",
  access: "read",
  query: z.strictObject({ language: choice(LANGUAGES).optional() }),
  answer: anyObject,
  refusals: [404],
  handle: ({ service, caller, id, query }) => service.rumo.explain(id, { ...query, ...caller }),
});

export const runRoutes = [start, list, show, explain];
