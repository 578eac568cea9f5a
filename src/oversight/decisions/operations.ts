import { z } from "zod";
import { DECISION_KINDS } from "../../model/decision.js";
import { anyObject } from "../../operations/fields.js";
import { operation } from "../../operations/operation.js";
import { filterFields, pageFields } from "./options.js";

const decider = z.looseObject({ user: z.string(), roles: z.array(z.string()), at: z.string() });

const decision = z.looseObject({
  at: z.string(),
  user: z.string(),
  capabilityId: z.string(),
  decision: z.enum(DECISION_KINDS),
  rules: z.array(z.string()),
  summary: z.string().optional(),
  input: anyObject,
  sent: z.looseObject({ summary: z.string().optional(), input: anyObject }).optional(),
  superseded: z.literal(true).optional(),
  approvals: z.array(decider),
  runId: z.string(),
  reason: z.string().optional(),
  rejectedBy: decider.optional(),
});

const flood = z.looseObject({ user: z.string(), denials: z.number(), folded: z.number() });

export const decisionOperations = {
  /**
   * Each write that was asked for, and each denial, newest first. Sensitive values are masked.
   * @example const { decisions, next } = await rumo.decisions({ decision: "DENIED", since: "2026-03-01" });
   */
  decisions: operation({
    input: { ...filterFields, ...pageFields },
    http: {
      id: "listDecisions",
      method: "get",
      path: "/v1/decisions",
      access: "read",
      summary: "Each write that was asked for, and each denial, newest first",
      description: "An agent gets only its own user's.",
      answer: z.looseObject({
        decisions: z.array(decision),
        next: z.string().optional(),
        floods: z.array(flood).optional(),
      }),
    },
    load: async () => (await import("./listing.js")).listDecisions,
  }),
};
