import type { Tool, ToolExecutionOptions } from "ai";
import type { GovernedTool } from "../../calls/tool.js";
import type { ToolSettings } from "../../calls/tool-settings.js";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";

const schemas = new WeakMap<object, Promise<unknown>>();

/** An AI SDK tool as `calls` sees it. Without `call`, it serves a call that another process was asked. */
export function describeTool(
  name: string,
  tool: Tool,
  settings: ToolSettings,
  call?: Partial<ToolExecutionOptions>,
): GovernedTool {
  const execute = tool?.execute;
  if (typeof execute !== "function") throw ungovernable(name, tool);
  return {
    name,
    settings,
    code: String(execute),
    schema: () => jsonSchemaOf(tool.inputSchema),
    isClosedWorld: isClosedWorld(tool),
    execute(input, { runId, idempotencyKey, principal, signal }) {
      const options = {
        toolCallId: runId,
        messages: [],
        ...call,
        abortSignal: signal,
        rumo: { runId, idempotencyKey, principal },
      };
      return finalResult(execute.call(tool, input, options));
    },
  };
}

/** A tool that runs in a browser or at the provider would pass for governed, and not be. */
function ungovernable(name: string, tool: unknown): RumoError {
  const isForeign = typeof tool === "function" || (isRecord(tool) && typeof tool.invoke === "function");
  const remedy = isForeign
    ? "It is not an AI SDK tool. Wrap it in one, whose execute calls it, and govern that."
    : "Give it one that does its work in this process, or leave the tool out.";
  return new RumoError(
    "invalid",
    "INVALID_OPTION",
    `The tool "${name}" has no execute function, so Rumo cannot govern it. ${remedy}`,
  );
}

/** MCP's annotations, where a tool that was made from an MCP server's has kept them. */
function isClosedWorld(tool: Tool): boolean {
  const holders: unknown[] = [tool, (tool as { metadata?: unknown }).metadata];
  return holders.some(
    (holder) => isRecord(holder) && isRecord(holder.annotations) && holder.annotations.openWorldHint === false,
  );
}

/** A schema that the SDK cannot show to a model counts as none. */
function jsonSchemaOf(schema: Tool["inputSchema"] | undefined): Promise<unknown> | null {
  if (schema === undefined || schema === null) return null;
  const converted =
    schemas.get(schema) ??
    import("ai").then(async ({ asSchema }) => {
      try {
        return JSON.parse(JSON.stringify(await asSchema(schema).jsonSchema));
      } catch {
        return null;
      }
    });
  schemas.set(schema, converted);
  return converted;
}

/** A tool may stream its progress. Its result is the last value. */
async function finalResult(returned: unknown): Promise<unknown> {
  if (typeof returned !== "object" || returned === null || !(Symbol.asyncIterator in returned)) return returned;
  let last: unknown;
  for await (const value of returned as AsyncIterable<unknown>) last = value;
  return last;
}
