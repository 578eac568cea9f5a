import { z } from "@hono/zod-openapi";
import { route } from "../http/route.js";
import { anyObject } from "../schemas/answers.js";
import { releaseSchema } from "../schemas/improvements.js";
import { FOR_REVIEWERS, personOf, withReason } from "./suggestions.js";

const change = {
  method: "post",
  description: FOR_REVIEWERS,
  access: "decide",
  answer: releaseSchema,
  refusals: [404, 409],
} as const;

const list = route({
  operationId: "listReleases",
  method: "get",
  path: "/v1/learning/releases",
  summary: "List the releases, newest first, each with its trial and its history",
  access: "read",
  answer: z.looseObject({ releases: z.array(releaseSchema) }),
  handle: ({ service, caller }) => service.rumo.learn.releases({ tenant: caller.tenant }),
});

const advance = route({
  ...change,
  operationId: "advanceRelease",
  path: "/v1/learning/releases/{id}/advance",
  summary: "Take a release to its next canary step, or into an A/B test",
  body: withReason.extend({ percent: z.number().positive().max(100).optional(), ab: z.boolean().optional() }),
  handle: ({ service, caller, id, body }) => service.rumo.learn.advance(id, { ...body, ...personOf(caller) }),
});

const rollback = route({
  ...change,
  operationId: "rollBackRelease",
  path: "/v1/learning/releases/{id}/rollback",
  summary: "Take a release out of force, and bring back the version before it",
  body: withReason,
  handle: ({ service, caller, id, body }) => service.rumo.learn.rollback(id, { ...body, ...personOf(caller) }),
});

const restore = route({
  ...change,
  operationId: "restoreRelease",
  path: "/v1/learning/releases/{id}/restore",
  summary: "Bring back a version that was rolled back or superseded",
  body: withReason,
  handle: ({ service, caller, id, body }) => service.rumo.learn.restore(id, { ...body, ...personOf(caller) }),
});

const estimates = route({
  operationId: "listEstimates",
  method: "get",
  path: "/v1/learning/estimates",
  summary: "The latency, cost and success observed of each capability",
  access: "read",
  answer: z.looseObject({ estimates: z.array(anyObject) }),
  handle: ({ service, caller }) => service.rumo.learn.estimates({ tenant: caller.tenant }),
});

const forget = route({
  ...change,
  operationId: "forgetEstimates",
  path: "/v1/learning/estimates/{id}/forget",
  summary: "Return a capability to its declared figures",
  body: withReason,
  answer: z.looseObject({ forgotten: z.number() }),
  refusals: [404],
  handle: ({ service, caller, id, body }) => service.rumo.learn.forget(id, { ...body, ...personOf(caller) }),
});

export const releaseRoutes = [list, advance, rollback, restore, estimates, forget];
