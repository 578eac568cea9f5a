import type { CallToolResult, Client, Progress, RequestOptions, Tool } from "@modelcontextprotocol/client";
import type { Failure } from "../../model/failure.js";
import { CallError } from "../call-error.js";
import { MAX_TIMER_MS } from "../pending-call.js";
import { failureOf, isServersAnswer } from "./failure.js";
import type { ServerLink } from "./link.js";
import { forSdk, fromSdk } from "./long-numbers.js";

/** For the layers that import no library. */
export type { CallToolResult, Client, Progress, Root, Tool } from "@modelcontextprotocol/client";

/** How long a server has to show that it is alive, once a request to it has timed out. */
const AFTER_TIMEOUT_MS = 3000;

/** A server's own JSON-RPC error. */
export class AnsweredError extends CallError {
  constructor(
    failure: Failure,
    readonly code: number,
    /** Its own message. */
    readonly text: string,
    readonly data: unknown,
  ) {
    super(failure);
  }
}

export interface Relay {
  signal: AbortSignal;
  onprogress?: ((progress: Progress) => void) | undefined;
}

/** Sends one request, once. It rejects with a `CallError` that names the server. */
export async function requestOn<Result>(
  link: ServerLink,
  { signal, onprogress }: Relay,
  send: (client: Client, options: RequestOptions) => Promise<Result>,
): Promise<Result> {
  const { connection, release } = link.lease();
  try {
    return await send(await connection.ready, { signal, onprogress, timeout: MAX_TIMER_MS }).finally(release);
  } catch (error) {
    const { secrets, label } = link.owner;
    const found = failureOf(error, connection, label);
    const failure = { ...found, message: secrets.scrub(found.message) };
    if (isServersAnswer(error))
      throw new AnsweredError(failure, error.code, secrets.conceal(error.message), secrets.conceal(error.data));
    if (signal.reason?.name === "TimeoutError") link.suspect(AFTER_TIMEOUT_MS);
    // A caller that gave up may have been too hasty, or the first to meet a hang.
    else if (signal.aborted) void link.refresh();
    else if (!connection.closed) link.suspect();
    throw new CallError(failure);
  }
}

export async function callOn(
  link: ServerLink,
  tool: Tool,
  call: { arguments: Record<string, unknown>; _meta?: Record<string, unknown> },
  relay: Relay,
): Promise<CallToolResult> {
  // With a definition at hand the client never sends again. Without its output schema it judges no reply.
  const toolDefinition = { ...tool, outputSchema: undefined };
  const params = forSdk({ name: tool.name, ...call });
  return fromSdk(
    await requestOn(link, relay, (client, options) => client.callTool(params, { ...options, toolDefinition })),
  );
}
