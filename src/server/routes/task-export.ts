import { z } from "zod";
import { exportFields } from "../../learning/options.js";
import { DOWNLOAD_RULE, download } from "../http/download.js";
import { route } from "../http/route.js";

const MEDIA_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv" } as const;

export const exportTasks = route({
  operationId: "exportTasks",
  method: "get",
  path: "/v1/learning/export",
  summary: "The tenant's redacted events, as one file",
  description: DOWNLOAD_RULE,
  access: "admin",
  query: z.strictObject(exportFields),
  answer: { [MEDIA_TYPES.jsonl]: z.string(), [MEDIA_TYPES.csv]: z.string() },
  handle(call) {
    const { scanner } = call.service;
    const { tenant } = call.caller;
    async function* pieces(): AsyncGenerator<string, void> {
      const opened = { tenant, id: await scanner.scan("openExport", { ...call.query, tenant }) };
      const next = (): Promise<string> => scanner.scan("readExport", opened);
      try {
        for (let piece = await next(); piece !== ""; piece = await next()) yield piece;
      } finally {
        await scanner.scan("closeExport", opened).catch(() => undefined);
      }
    }
    return download(call, { "content-type": `${MEDIA_TYPES[call.query.format ?? "jsonl"]}; charset=utf-8` }, pieces());
  },
});
