import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { describeError } from "../observe/log.js";
import { PRIVATE_HEADERS } from "./reply.js";
import type { Call } from "./route.js";

export const DOWNLOAD_RULE =
  "If it fails part of the way, the connection is broken, so that half a file never passes for a whole.";

/** Sends a file as fast as its reader takes it, for as long as the credential holds. */
export async function download(
  { service: { authenticator, log }, caller: { tenant }, context }: Call,
  headers: Readonly<Record<string, string>>,
  pieces: AsyncGenerator<string, void>,
): Promise<Response> {
  const { incoming, outgoing } = context.env;
  // Before the headers, so that a bad period gets its diagnostic.
  const first = await pieces.next();
  async function* whileAllowed(): AsyncGenerator<string> {
    for (let piece = first; !piece.done; piece = await pieces.next()) {
      await authenticator.callerOf(incoming.headers);
      yield piece.value;
    }
  }
  outgoing.writeHead(200, { ...PRIVATE_HEADERS, ...headers });
  pipeline(Readable.from(whileAllowed(), { highWaterMark: 1 }), outgoing)
    .catch((error: unknown) => log.warn({ tenant, error: describeError(error) }, "an export was cut short"))
    .finally(() => pieces.return());
  return RESPONSE_ALREADY_SENT;
}
