import { z } from "zod";
import type { Handler } from "../../../model/handler.js";
import { object, soleValue } from "../primitives.js";
import { agent } from "./agent.js";
import { command } from "./command.js";
import { expr } from "./expr.js";
import { inline } from "./function.js";
import { http } from "./http.js";
import { human } from "./human.js";
import type { HandlerKind } from "./kind.js";
import { llm } from "./llm.js";
import { mcp } from "./mcp.js";
import { module } from "./module.js";
import { sql } from "./sql.js";
import { tool } from "./tool.js";
import { worker } from "./worker.js";

const KEYED_KINDS = { http, expr, module, command, mcp, tool, sql, human, llm, agent, worker };
const KEYS = Object.keys(KEYED_KINDS).join(", ");

const KINDS: { [Kind in Handler["kind"]]: HandlerKind<Extract<Handler, { kind: Kind }>> } = {
  ...KEYED_KINDS,
  function: inline,
};

export function kindOf(handler: Handler): HandlerKind<Handler> {
  return KINDS[handler.kind];
}

const keyedSchemas = Object.fromEntries(
  Object.entries(KEYED_KINDS).map(([key, kind]) => [key, kind.schema.optional()]),
) as { [Kind in keyof typeof KEYED_KINDS]: z.ZodOptional<(typeof KEYED_KINDS)[Kind]["schema"]> };

const keyed = object(keyedSchemas);

export const handler = z
  .union([keyed.transform((options, context) => soleValue<Handler>(options, context, KEYS)), inline.schema])
  .meta({ id: "handler" });
