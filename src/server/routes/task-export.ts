import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { z } from "zod";
import { exportFields } from "../../learning/options.js";
import { PRIVATE_HEADERS } from "../http/reply.js";
import { route } from "../http/route.js";
import { describeError } from "../observe/log.js";

const MEDIA_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv" } as const;

export const exportTasks = route({
  operationId: "exportTasks",
  method: "get",
  path: "/v1/learning/export",
  summary: "The tenant's redacted events, as one file",
  description: "If it fails part of the way, the connection is broken, so that half a file never passes for a whole.",
  access: "admin",
  query: z.strictObject(exportFields),
  answer: { [MEDIA_TYPES.jsonl]: z.string(), [MEDIA_TYPES.csv]: z.string() },
  async handle({ service: { scanner, authenticator, log }, caller: { tenant }, query, context }) {
    const { incoming, outgoing } = context.env;
    const opened = { tenant, id: await scanner.scan("openExport", { ...query, tenant }) };
    const close = (): Promise<void> => scanner.scan("closeExport", opened).catch(() => undefined);
    // Before the headers, so that a bad period gets its diagnostic.
    const first = await scanner.scan("readExport", opened).catch(async (error: unknown) => {
      await close();
      throw error;
    });
    async function* pieces(): AsyncGenerator<string> {
      for (let piece = first; piece !== ""; piece = await scanner.scan("readExport", opened)) {
        await authenticator.callerOf(incoming.headers);
        yield piece;
      }
    }
    const type = `${MEDIA_TYPES[query.format ?? "jsonl"]}; charset=utf-8`;
    outgoing.writeHead(200, { ...PRIVATE_HEADERS, "content-type": type });
    pipeline(Readable.from(pieces(), { highWaterMark: 1 }), outgoing)
      .catch((error: unknown) => log.warn({ tenant, error: describeError(error) }, "an export was cut short"))
      .finally(close);
    return RESPONSE_ALREADY_SENT;
  },
});
