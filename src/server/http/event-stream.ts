import { setImmediate as nextTurn } from "node:timers/promises";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { RumoError } from "../../model/diagnostic.js";
import type { JournalEvent } from "../../model/events.js";
import { jsonText } from "../../model/json.js";
import { hasEnded } from "../../model/run.js";
import { runNotFound } from "../../store/load-run.js";
import { describeError } from "../observe/log.js";
import { admitStream, KEEP_ALIVE_MS, REAUTHENTICATE_MS } from "./open-streams.js";
import type { Call } from "./route.js";

/** Server-sent events, read from the journal, so that it does not matter which process drives the run. */
export async function streamEvents(call: Call, after: number): Promise<Response> {
  const { service, caller, id, context } = call;
  const { tenant } = caller;
  if ((await service.store.summary({ tenant, runId: id })) === undefined) throw runNotFound(id);
  const release = admitStream(call);
  context.header("x-accel-buffering", "no");
  return streamSSE(context, async (stream) => {
    // A reader that has gone may never take what is being written.
    context.env.outgoing.once("close", () => stream.abort());
    try {
      await follow(call, stream, after);
    } catch (error) {
      // The stream just ends. The client asks again, and is told why.
      if (!(error instanceof RumoError)) service.log.error({ error: describeError(error) }, "a stream failed");
    } finally {
      release();
    }
  });
}

async function follow(call: Call, stream: SSEStreamingApi, after: number): Promise<void> {
  const { service, caller, id, context, viewEvent } = call;
  const { store, watcher, authenticator } = service;
  const key = { tenant: caller.tenant, runId: id };
  let position = after;
  let wroteAt = 0;
  let checkedAt = Date.now();
  for await (const _ of watcher.changes(key)) {
    // Read first: a run that had ended by now has no events beyond those read next.
    const summary = await store.summary(key);
    for (let hasMore = true; hasMore; await nextTurn()) {
      const events = await store.pageOfEvents(key, position);
      const now = Date.now();
      if (events.length > 0 || now - checkedAt > REAUTHENTICATE_MS) {
        await authenticator.callerOf(context.env.incoming.headers);
        checkedAt = now;
      }
      if (events.length > 0 || now - wroteAt > KEEP_ALIVE_MS) {
        await stream.write((viewEvent ? events.map(viewEvent) : events).map(frameOf).join("") || ":\n\n");
        wroteAt = now;
      }
      position = events.at(-1)?.position ?? position;
      if (stream.aborted || context.env.outgoing.destroyed) return;
      hasMore = events.length > 0 && !service.stopping;
    }
    if (summary === undefined || hasEnded(summary.status)) return;
  }
}

function frameOf(event: JournalEvent): string {
  return `id: ${event.position}\ndata: ${jsonText(event)}\n\n`;
}
