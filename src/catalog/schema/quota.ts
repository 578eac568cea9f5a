import { amount, count, object, positiveCount } from "./primitives.js";

export const quotaSchema = object({
  requestsPerSecond: amount.positive().describe("Requests to one node, on average."),
  burst: positiveCount.describe("Requests that may come at once. Default: one second's."),
  maxActiveRuns: positiveCount.describe("Runs that one node drives at once. The rest queue."),
  maxQueuedRuns: count.describe("Runs that may queue on one node. Default 1000."),
  share: amount.positive().describe("Its weight against other tenants, when runs queue. Default 1."),
  periodMs: positiveCount.describe("The period of `runs`, `cost` and `tokens`. Default: a day."),
  runs: count.describe("Runs that may start in a period."),
  cost: amount.describe("What may be spent in a period."),
  tokens: count.describe("Model tokens that may be used in a period."),
}).partial();
