import { z } from "zod";
import { flag, judgedByHandler, name, wholeNumber } from "../operations/fields.js";
import { operation } from "../operations/operation.js";

const gates = () => import("./gates.js");

const spec = z.looseObject({ runId: name.optional() }).describe("A worker spec. A missing field is a blocker.");
const ofSpec = { args: ["spec"], input: { spec }, local: { spec: judgedByHandler() } } as const;
const lines = wholeNumber(0).optional();

export const verdictSchema = z.looseObject({ blockers: z.array(z.string()), dispatchAllowed: z.literal(false) });
const judging = {
  method: "post",
  access: "read",
  openToAgents: true,
  answer: verdictSchema.extend({ decision: z.string() }),
} as const;

const check = z.looseObject({
  id: z.string(),
  dimension: z.string(),
  passed: z.boolean(),
  mend: z.string().optional(),
  capabilityIds: z.array(z.string()).optional(),
});

export const workerGateOperations = {
  /**
   * Whether a worker agent's spec is bounded enough to run.
   * @example const { blockers } = await rumo.agents.readiness(spec);
   */
  readiness: operation({
    ...ofSpec,
    http: {
      ...judging,
      id: "judgeWorkerReadiness",
      path: "/v1/agents/readiness",
      summary: "Whether a worker spec is bounded enough to run",
    },
    load: async () => (await gates()).readiness,
  }),

  /**
   * Whether one slice of work is stated fully enough for an operator to decide on.
   * @example const { decision } = await rumo.agents.plan(spec);
   */
  plan: operation({
    ...ofSpec,
    http: {
      ...judging,
      id: "judgeWorkerPlan",
      path: "/v1/agents/plans",
      summary: "Whether one slice of work is stated fully enough for an operator to decide on",
    },
    load: async () => (await gates()).planWork,
  }),

  /**
   * The registry entry that a spec makes. It is stored only with `apply`.
   * @example await rumo.agents.register(spec, { apply: true });
   */
  register: operation({
    ...ofSpec,
    input: { spec, apply: flag.optional() },
    http: {
      ...judging,
      id: "registerWorker",
      path: "/v1/agents/registrations",
      access: "act",
      summary: "The registry entry that a worker spec makes. It is stored only with `apply`",
    },
    load: async () => (await gates()).register,
  }),

  /**
   * Compares what a registered worker agent touched with what it declared.
   * @example await rumo.agents.outcome({ runId: "w1", touchedFiles: ["src/a.ts"] });
   */
  outcome: operation({
    args: ["report"],
    input: { report: judgedByHandler() },
    load: async () => (await gates()).outcome,
  }),

  /**
   * Scores the catalog for governance, boundedness and observability.
   * @example const { score, checks } = await rumo.agents.calibrate();
   */
  calibrate: operation({
    http: {
      ...judging,
      id: "getCalibration",
      method: "get",
      path: "/v1/agents/calibration",
      summary: "The catalog's score for governance, boundedness and observability",
      answer: z.looseObject({
        score: z.number(),
        dimensions: z.object({ governance: z.number(), boundedness: z.number(), observability: z.number() }),
        recommendationCode: z.string(),
        checks: z.array(check),
      }),
    },
    load: async () => (await gates()).calibration,
  }),

  /**
   * Reports the files that are over a budget of lines.
   * @example const { rows } = await rumo.agents.lineBudget(["src"], { watch: 500 });
   */
  lineBudget: operation({
    args: ["paths"],
    input: { paths: judgedByHandler(), watch: lines, extract: lines, critical: lines },
    load: async () => (await gates()).lineBudget,
  }),
};
