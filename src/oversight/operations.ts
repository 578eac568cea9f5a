import { z } from "zod";
import { INTERVALS } from "../model/interval.js";
import { amount, anyObject, choice, name, type ValuesOf } from "../operations/fields.js";
import type { Identity } from "../operations/identity.js";
import { operation } from "../operations/operation.js";
import { periodFields } from "../operations/period.js";

const auditing = () => import("./auditing.js");
const erasing = () => import("./erasing.js");

const eraseFields = {
  runId: name.optional(),
  /** Every run that ended longer ago than this. */
  olderThanMs: amount.optional(),
};

const eraseTaskFields = {
  /** Whose data is erased. */
  subject: name.optional(),
  /** Every task whose last event is older than this. */
  olderThanMs: amount.optional(),
};

/** One of the two. */
export type EraseOptions = Identity & ValuesOf<typeof eraseFields>;
/** One of the two. */
export type LearnEraseOptions = Identity & ValuesOf<typeof eraseTaskFields>;

const administering = { method: "post", access: "admin", scans: true } as const;

export const oversightOperations = {
  /**
   * Figures on planning, execution and safety, from the journal.
   * @example const { safety } = await rumo.metrics({ since: "2026-03-01", every: "day" });
   */
  metrics: operation({
    input: { ...periodFields, every: choice(INTERVALS).describe("Adds a `series` over time.").optional() },
    http: {
      id: "getMetrics",
      method: "get",
      path: "/v1/metrics",
      access: "read",
      scans: true,
      summary: "The tenant's planning, execution and safety metrics, from its journal",
      answer: z.looseObject({ safety: anyObject, series: z.array(anyObject).optional() }),
    },
    load: async () => (await auditing()).metrics,
  }),

  /**
   * A checkpoint of the whole journal, or of one tenant's, to keep elsewhere.
   * @example const { head } = await rumo.auditHead();
   */
  auditHead: operation({
    http: {
      ...administering,
      id: "getAuditHead",
      method: "get",
      path: "/v1/audit/head",
      openToAgents: true,
      summary: "A checkpoint of the tenant's journal, to keep elsewhere",
      answer: z.looseObject({ head: z.string() }),
    },
    load: async () => (await auditing()).auditHead,
  }),

  /**
   * Checks that no event was edited, removed or reordered, also against an earlier checkpoint.
   * @example const { ok } = await rumo.auditVerify({ head });
   */
  auditVerify: operation({
    input: { head: name.describe("A checkpoint that must still hold.").optional() },
    local: { head: z.string("must be a text").optional() },
    http: {
      ...administering,
      id: "verifyAudit",
      path: "/v1/audit/verify",
      summary: "Check that none of the tenant's events was edited, removed or reordered",
      answer: z.looseObject({ ok: z.boolean() }),
    },
    load: async () => (await auditing()).auditVerify,
  }),

  /**
   * Erases the values of ended runs, and the conversations of `rumo chat` that made them. The journal still verifies.
   * @example const { erased } = await rumo.erase({ olderThanMs: 90 * 86_400_000 });
   */
  erase: operation({
    input: eraseFields,
    http: {
      ...administering,
      id: "erase",
      path: "/v1/erasures",
      summary: "Erase the values of ended runs",
      description: "Give `runId` or `olderThanMs`. The journal still verifies.",
      answer: z.looseObject({ erased: z.array(z.string()) }),
      refusals: [404, 409],
    },
    load: async () => (await erasing()).eraseRuns,
  }),
};

/** It is `learn.erase`, and is here because it reaches runs and conversations too. */
export const taskErasure = {
  /**
   * Erases one user's tasks, conversations and the values of their ended runs, or all old tasks.
   * @example const { tasks, runs } = await rumo.learn.erase({ subject: "ana" });
   */
  erase: operation({
    input: eraseTaskFields,
    http: {
      ...administering,
      id: "eraseTasks",
      path: "/v1/learning/erasures",
      summary: "Erase one user's tasks and run values, or all old tasks",
      description: "Give `subject` or `olderThanMs`.",
      answer: z.looseObject({ tasks: z.number(), events: z.number(), runs: z.array(z.string()) }),
    },
    load: async () => (await erasing()).eraseTasks,
  }),
};
