import { z } from "zod";
import { wholeNumber } from "../../operations/fields.js";
import { eventListSchema } from "../../runs/answers.js";
import { streamEvents } from "../http/event-stream.js";
import { route } from "../http/route.js";
import { typedQuery, validated } from "../http/validate.js";

const DEFAULT_PAGE = 1000;

const headers = z.object({ "Last-Event-ID": wholeNumber(0).describe("In place of `after`.").optional() });

export const listEvents = route({
  operationId: "listEvents",
  method: "get",
  path: "/v1/runs/{id}/events",
  summary: "Read a run's journal, or follow it live",
  description: "With `Accept: text/event-stream` it sends each event, under its position as id, until the run ends.",
  access: "read",
  headers,
  query: z.strictObject({
    after: wholeNumber(0).describe("Only the events past this position.").optional(),
    limit: wholeNumber(1, 10_000).describe(`Default ${DEFAULT_PAGE}. A stream has none.`).optional(),
  }),
  answer: { "application/json": eventListSchema, "text/event-stream": z.string() },
  refusals: [404],
  async handle(call) {
    const { service, caller, id, query, context, viewEvent } = call;
    const lastSeen = validated(
      headers,
      typedQuery(headers, { "Last-Event-ID": context.req.header("last-event-id") }),
      "query",
    );
    const after = lastSeen["Last-Event-ID"] ?? query.after ?? 0;
    if (context.req.header("accept")?.includes("text/event-stream")) return streamEvents(call, after);

    const all = (await service.rumo.events(id, { tenant: caller.tenant, after })).events;
    const page = all.slice(0, query.limit ?? DEFAULT_PAGE);
    return {
      events: viewEvent ? page.map(viewEvent) : page,
      next: page.length < all.length ? page.at(-1)?.position : undefined,
    };
  },
});
