import type { JournalEvent } from "../model/events.js";
import { hasEnded, type Run } from "../model/run.js";
import { ApiError } from "./api-error.js";
import { type ClientOptions, send, textOf } from "./transport.js";

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;
const ENDINGS = ["PLAN_COMPLETED", "RUN_FAILED", "RUN_CANCELLED"];

export interface FollowOptions {
  /** Only the events past this position. */
  after?: number;
  /** Ends the iteration, with no error. */
  signal?: AbortSignal;
}

/** Each event once, in order, until the run ends. A lost connection is taken up where it stopped. */
export async function* followRun(
  client: ClientOptions,
  runPath: string,
  { after = 0, signal }: FollowOptions,
): AsyncGenerator<JournalEvent> {
  let position = after;
  let pauseMs = FIRST_PAUSE_MS;
  let hadEnded = false;
  while (!signal?.aborted) {
    try {
      const headers = { accept: "text/event-stream", "last-event-id": String(position) };
      for await (const event of eventsIn(await send(client, "GET", `${runPath}/events`, { headers, signal }))) {
        position = event.position;
        pauseMs = FIRST_PAUSE_MS;
        yield event;
        if (ENDINGS.includes(event.type)) return;
      }
      // `after` may lie past the ending. That is sure once a stream opened after the end has brought none.
      if (hadEnded) return;
      hadEnded = hasEnded(((await (await send(client, "GET", runPath, { signal })).json()) as Run).status);
      if (hadEnded) continue;
    } catch (error) {
      if (error instanceof ApiError && error.status < 500 && error.status !== 429) throw error;
      if (error instanceof ApiError) pauseMs = Math.max(pauseMs, error.retryAfterMs ?? 0);
    }
    if (!signal?.aborted) await pause(pauseMs, signal);
    pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs * 2);
  }
}

/** `EventSource` cannot send a credential, so the stream is read here. */
async function* eventsIn(response: Response): AsyncGenerator<JournalEvent> {
  let unread = "";
  for await (const text of textOf(response)) {
    const lines = (unread + text).split("\n");
    unread = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}
