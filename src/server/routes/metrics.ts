import { z } from "@hono/zod-openapi";
import { INTERVALS } from "../../model/interval.js";
import { Reply } from "../http/reply.js";
import { route } from "../http/route.js";
import { PROMETHEUS_TYPE } from "../observe/prometheus.js";
import { anyObject } from "../schemas/answers.js";
import { choice, name } from "../schemas/requests.js";

const metrics = route({
  operationId: "getMetrics",
  method: "get",
  path: "/v1/metrics",
  summary: "The tenant's planning, execution and safety metrics, from its journal",
  access: "read",
  query: z.strictObject({
    since: name.describe("Runs that began from then on: ISO 8601, or epoch ms.").optional(),
    until: name.describe("Runs that began before then.").optional(),
    every: choice(INTERVALS).describe("Adds a `series` over time.").optional(),
  }),
  answer: z.looseObject({ safety: anyObject, series: z.array(anyObject).optional() }),
  handle: ({ service, caller, query }) => service.scanner.scan("metrics", { ...query, tenant: caller.tenant }),
});

const scrape = route({
  operationId: "scrapeMetrics",
  method: "get",
  path: "/metrics",
  summary: "The tenant's counters on this node, for Prometheus",
  access: "read",
  answer: { "text/plain": z.string() },
  async handle({ service, caller: { tenant } }) {
    const text = await service.prometheus.scrape(tenant, service.conductor.loadOf(tenant));
    return new Reply(text, 200, { "content-type": PROMETHEUS_TYPE });
  },
});

export const metricsRoutes = [metrics, scrape];
