import { z } from "@hono/zod-openapi";
import type { AgentOperationalEvent } from "../../learning/events/event.js";
import { isRecord } from "../../model/facts.js";
import { INTERVALS } from "../../model/interval.js";
import { ADMIN } from "../auth/access.js";
import type { Caller } from "../auth/caller.js";
import { forbidden } from "../http/errors.js";
import { route } from "../http/route.js";
import { anyObject } from "../schemas/answers.js";
import { choice, name, wholeNumber } from "../schemas/requests.js";

const MOST_EVENTS = 5000;

export const periodQuery = {
  since: name.describe("Tasks that began from then on: ISO 8601, or epoch ms.").optional(),
  until: name.describe("Tasks that began before then.").optional(),
};

/** Evidence is weighed by its number of users, so one credential must not pass for many. */
function attributed(event: unknown, caller: Caller): unknown {
  if (!isRecord(event)) return event;
  const userId = event.userId || caller.user;
  if (userId !== caller.user && !caller.delegate && !caller.roles.includes(ADMIN)) {
    throw forbidden(`Only a key made with --delegate, or the role "${ADMIN}", can send another user's events.`);
  }
  return { ...event, userId };
}

const sendEvents = route({
  operationId: "sendEvents",
  method: "post",
  path: "/v1/learning/events",
  summary: "Store a batch of operational events",
  description:
    "The good events are stored, and `problems` names each other one. Sending a batch again changes nothing.",
  access: "act",
  body: z.strictObject({ events: z.array(z.unknown().openapi({ type: "object" })).max(MOST_EVENTS) }),
  answer: z.looseObject({
    imported: z.number(),
    duplicates: z.number(),
    rejected: z.number(),
    problems: z.array(z.looseObject({ index: z.number(), message: z.string() })),
  }),
  handle({ service, caller, body }) {
    const events = body.events.map((event) => attributed(event, caller)) as AgentOperationalEvent[];
    return service.rumo.learn.send(events, { tenant: caller.tenant });
  },
});

const report = route({
  operationId: "getLearningReport",
  method: "get",
  path: "/v1/learning/report",
  summary: "Rates, latencies and errors of the tenant's tasks",
  description:
    "With `every` it has a `series`: the tenant's, or that of the one domain, capability or interface named.",
  access: "read",
  query: z.strictObject({
    ...periodQuery,
    every: choice(INTERVALS).optional(),
    domain: name.optional(),
    capability: name.optional(),
    interface: name.optional(),
  }),
  answer: z.looseObject({ tasks: z.number(), events: z.number(), rates: anyObject, capabilities: z.array(anyObject) }),
  handle: ({ service, caller, query }) => service.scanner.scan("report", { ...query, tenant: caller.tenant }),
});

const mine = route({
  operationId: "mineTasks",
  method: "get",
  path: "/v1/learning/mining",
  summary: "The sequences of calls that the tenant's tasks follow",
  access: "read",
  query: z.strictObject({ ...periodQuery, length: wholeNumber(1).optional() }),
  answer: z.looseObject({ cases: z.number(), variants: z.array(anyObject), directlyFollows: z.array(anyObject) }),
  handle: ({ service, caller, query }) => service.scanner.scan("mine", { ...query, tenant: caller.tenant }),
});

const task = route({
  operationId: "getTask",
  method: "get",
  path: "/v1/learning/tasks/{id}",
  summary: "A task's record and trace, by its id or a run's",
  access: "read",
  answer: z.looseObject({ task: anyObject, trace: z.array(anyObject), choices: z.array(anyObject) }),
  refusals: [404],
  handle: ({ service, caller, id }) => service.scanner.scan("task", { id, tenant: caller.tenant }),
});

const erase = route({
  operationId: "eraseTasks",
  method: "post",
  path: "/v1/learning/erasures",
  summary: "Erase one user's tasks and run values, or all old tasks",
  description: "Give `subject` or `olderThanMs`.",
  access: "admin",
  body: z.strictObject({ subject: name.optional(), olderThanMs: z.number().min(0).optional() }),
  answer: z.looseObject({ tasks: z.number(), events: z.number(), runs: z.array(z.string()) }),
  handle: ({ service, caller, body }) => service.scanner.scan("eraseTasks", { ...body, tenant: caller.tenant }),
});

const retention = { keepMs: z.number().min(0).nullable().describe("After a task's last event. Null is for ever.") };

const readRetention = route({
  operationId: "getRetention",
  method: "get",
  path: "/v1/learning/retention",
  summary: "How long the tenant's tasks are kept",
  access: "read",
  answer: z.looseObject(retention),
  handle: ({ service, caller }) => service.scanner.scan("retention", { tenant: caller.tenant }),
});

const setRetention = route({
  operationId: "setRetention",
  method: "post",
  path: "/v1/learning/retention",
  summary: "Set how long the tenant's tasks are kept, and erase those that are older",
  access: "admin",
  body: z.strictObject(retention),
  answer: z.looseObject(retention),
  handle: ({ service, caller, body }) => service.scanner.scan("retention", { ...body, tenant: caller.tenant }),
});

export const learningRoutes = [sendEvents, report, mine, task, erase, readRetention, setRetention];
