import { z } from "zod";
import { decisionsAsCsv } from "../../oversight/decisions/csv.js";
import { everyDecision } from "../../oversight/decisions/listing.js";
import { filterFields } from "../../oversight/decisions/options.js";
import { DOWNLOAD_RULE, download } from "../http/download.js";
import { route } from "../http/route.js";

const HEADERS = {
  "content-type": "text/csv; charset=utf-8",
  "content-disposition": 'attachment; filename="decisions.csv"',
};

export const exportDecisions = route({
  operationId: "exportDecisions",
  method: "get",
  path: "/v1/decisions/export",
  summary: "All the decisions that match, as CSV",
  description: `An agent gets only its own user's. ${DOWNLOAD_RULE}`,
  access: "read",
  query: z.strictObject(filterFields),
  answer: { "text/csv": z.string() },
  handle(call) {
    const decisions = everyDecision(call.service.context, { ...call.query, tenant: call.caller.tenant });
    return download(call, HEADERS, decisionsAsCsv(decisions));
  },
});
