import { z } from "zod";
import { floodsOfLastHour } from "../../oversight/decisions/floods.js";
import { Reply } from "../http/reply.js";
import { route } from "../http/route.js";
import { PROMETHEUS_TYPE } from "../observe/prometheus.js";

export const scrapeMetrics = route({
  operationId: "scrapeMetrics",
  method: "get",
  path: "/metrics",
  summary: "The tenant's counters on this node, for Prometheus",
  access: "read",
  openToAgents: true,
  answer: { "text/plain": z.string() },
  async handle({ service, caller: { tenant } }) {
    // A scrape must answer also while the database is away.
    const floods = await floodsOfLastHour(service.store, tenant).catch(() => []);
    const text = await service.prometheus.scrape(tenant, service.conductor.loadOf(tenant), floods);
    return new Reply(text, 200, { "content-type": PROMETHEUS_TYPE });
  },
});
