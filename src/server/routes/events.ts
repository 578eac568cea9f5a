import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import type { JournalEvent } from "../../model/events.js";
import { wholeNumber } from "../../operations/fields.js";
import { eventListSchema } from "../../runs/answers.js";
import { runNotFound } from "../../store/load-run.js";
import type { RunKey, Store } from "../../store/store.js";
import { streamEvents } from "../http/event-stream.js";
import { route } from "../http/route.js";
import { typedQuery, validated } from "../http/validate.js";

const DEFAULT_PAGE = 1000;
/** A page ends early once it holds this many of the events that list a slice of a long list. */
const MOST_PARTS = 8;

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

    const { limit = DEFAULT_PAGE } = query;
    const { page, hasMore } = await readPage(service.store, { tenant: caller.tenant, runId: id }, after, limit);
    return {
      events: viewEvent ? page.map(viewEvent) : page,
      next: hasMore ? page.at(-1)?.position : undefined,
    };
  },
});

async function readPage(
  store: Store,
  key: RunKey,
  after: number,
  limit: number,
): Promise<{ page: JournalEvent[]; hasMore: boolean }> {
  if ((await store.summary(key)) === undefined) throw runNotFound(key.runId);
  const page: JournalEvent[] = [];
  let parts = 0;
  for (; ; await nextTurn()) {
    const events = await store.pageOfEvents(key, page.at(-1)?.position ?? after);
    if (events.length === 0) return { page, hasMore: false };
    for (const event of events) {
      if (page.length === limit || parts === MOST_PARTS) return { page, hasMore: true };
      page.push(event);
      if ("more" in event) parts++;
    }
  }
}
