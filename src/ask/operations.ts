import { text } from "../operations/fields.js";
import { operation } from "../operations/operation.js";
import { PLAN_ENDPOINT, START_ENDPOINT } from "../runs/operations.js";
import { contextFields, planFields, requestFields, runFields } from "../runs/options.js";

const ask = text.describe("A request in words, in place of a goal.");

export const askOperations = {
  /**
   * Plans a request in words. It may call a model, but no handler.
   * @example const { interpretation, selectedPlan } = await rumo.planAsk("Refund order 7");
   */
  planAsk: operation({
    args: ["ask"],
    input: { ask, ...planFields, ...contextFields },
    local: requestFields,
    // It may call a model, which costs money.
    http: { ...PLAN_ENDPOINT, access: "act" },
    load: async () => (await import("./asking.js")).planAsk,
  }),

  /**
   * Runs a request in words. If it is ambiguous or incomplete this rejects with the question, having started nothing.
   * @example const run = await rumo.ask("Refund order 7");
   */
  ask: operation({
    args: ["ask"],
    input: { ask, ...runFields },
    local: requestFields,
    http: START_ENDPOINT,
    load: async () => (await import("./asking.js")).runAsk,
  }),
};
