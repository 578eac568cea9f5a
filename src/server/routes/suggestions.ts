import { z } from "@hono/zod-openapi";
import { artifactSchema } from "../../learning/releases/artifact.js";
import { CATEGORIES, REVIEW_DECISIONS, SUGGESTION_STATUSES } from "../../learning/suggestions/suggestion.js";
import { TEMPLATE_REVIEW_STAGES } from "../../model/plan-template.js";
import type { Identity } from "../../operations/options.js";
import type { Caller } from "../auth/caller.js";
import { route } from "../http/route.js";
import { anyObject } from "../schemas/answers.js";
import { releaseSchema, suggestionSchema } from "../schemas/improvements.js";
import { name } from "../schemas/requests.js";

export const FOR_REVIEWERS = "It needs a person with the role `reviewer` or `admin`.";
export const withReason = z.strictObject({ reason: name.optional() });

const suggestionList = z.looseObject({ suggestions: z.array(suggestionSchema) });
const thresholdList = z.looseObject({ thresholds: anyObject });
const time = z.union([name, z.number()]).describe("ISO 8601, or epoch ms.").optional();
const atLeastTwo = z.int().min(2).optional();

const analyze = route({
  operationId: "analyzeTasks",
  method: "post",
  path: "/v1/learning/analyses",
  summary: "Find patterns in the tenant's tasks now",
  access: "act",
  body: z.strictObject({ since: time, until: time }),
  answer: suggestionList,
  handle: ({ service, caller, body }) => service.scanner.scan("analyze", { ...body, tenant: caller.tenant }),
});

const list = route({
  operationId: "listSuggestions",
  method: "get",
  path: "/v1/learning/suggestions",
  summary: "List the suggestions, those with the most evidence first",
  access: "read",
  query: z.strictObject({ status: z.enum(SUGGESTION_STATUSES).optional(), category: z.enum(CATEGORIES).optional() }),
  answer: suggestionList,
  handle: ({ service, caller, query }) => service.rumo.learn.suggestions({ ...query, tenant: caller.tenant }),
});

const show = route({
  operationId: "getSuggestion",
  method: "get",
  path: "/v1/learning/suggestions/{id}",
  summary: "A suggestion, with its evidence and its history",
  access: "read",
  answer: suggestionSchema,
  refusals: [404],
  handle: ({ service, caller, id }) => service.rumo.learn.suggestion(id, { tenant: caller.tenant }),
});

const review = route({
  operationId: "reviewSuggestion",
  method: "post",
  path: "/v1/learning/suggestions/{id}/review",
  summary: "Start reviewing a suggestion, approve it or reject it",
  description: FOR_REVIEWERS,
  access: "decide",
  body: withReason.extend({
    decision: z.enum(REVIEW_DECISIONS),
    stages: z.array(z.enum(TEMPLATE_REVIEW_STAGES)).max(TEMPLATE_REVIEW_STAGES.length).optional(),
    artifact: artifactSchema.optional(),
  }),
  answer: suggestionSchema,
  refusals: [404, 409],
  handle: ({ service, caller, id, body }) => service.rumo.learn.review(id, { ...body, ...personOf(caller) }),
});

const release = route({
  operationId: "releaseSuggestion",
  method: "post",
  path: "/v1/learning/suggestions/{id}/release",
  summary: "Make an approved suggestion a new version, in shadow mode",
  description: FOR_REVIEWERS,
  access: "decide",
  body: withReason,
  status: 201,
  answer: releaseSchema,
  refusals: [404, 409],
  handle: ({ service, caller, id, body }) => service.rumo.learn.release(id, { ...body, ...personOf(caller) }),
});

const readThresholds = route({
  operationId: "getThresholds",
  method: "get",
  path: "/v1/learning/thresholds",
  summary: "The evidence that a suggestion needs, by category",
  access: "read",
  answer: thresholdList,
  handle: ({ service, caller }) => service.rumo.learn.thresholds({ tenant: caller.tenant }),
});

const setThreshold = route({
  operationId: "setThreshold",
  method: "post",
  path: "/v1/learning/thresholds",
  summary: "Set the evidence that one category needs",
  description: FOR_REVIEWERS,
  access: "decide",
  body: z.strictObject({
    category: z.enum(CATEGORIES),
    minTasks: atLeastTwo,
    minUsers: atLeastTwo,
    candidateTasks: atLeastTwo,
  }),
  answer: thresholdList,
  handle: ({ service, caller, body }) => service.rumo.learn.thresholds({ ...body, ...personOf(caller) }),
});

/** A delegate's key is a program's, even when it names no other user. */
export function personOf(caller: Caller): Identity {
  return { ...caller, agent: caller.agent || caller.delegate };
}

export const suggestionRoutes = [analyze, list, show, review, release, readThresholds, setThreshold];
