import type { Tool, ToolExecutionOptions } from "ai";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import { lazyField } from "../../model/lazy-field.js";
import { finalResult } from "../final-result.js";
import { governedCallOf, isClosedWorld, type ToolDescription } from "../governor.js";
import type { SdkExecution } from "./types.js";

const schemas = new WeakMap<object, Promise<unknown>>();
/** A signal is costly to make, and few tools look at it. */
const withSignal = lazyField<"abortSignal", AbortSignal>("abortSignal");

/** An AI SDK tool as `calls` sees it. Without `call`, it serves a call that another process was asked. */
export function describeTool(name: string, tool: Tool, call?: Partial<SdkExecution>): ToolDescription {
  const execute = tool?.execute;
  if (typeof execute !== "function") throw ungovernable(name, tool);
  return {
    name,
    code: String(execute),
    schema: () => jsonSchemaOf(tool.inputSchema),
    async problemWith(input) {
      const checked = await (await import("ai")).asSchema(tool.inputSchema).validate?.(input);
      return checked?.success === false ? checked.error.message : undefined;
    },
    isClosedWorld: isClosedWorld(tool),
    execute(input, context) {
      const { abortSignal: _callers, ...passed } = call ?? {};
      const fields = { toolCallId: context.runId, messages: [], ...passed, rumo: governedCallOf(context) };
      const options = withSignal(fields, () => context.signal);
      return finalResult(execute.call(tool, input, options as ToolExecutionOptions), "last");
    },
  };
}

/** A tool that runs in a browser or at the provider would pass for governed, and not be. */
function ungovernable(name: string, tool: unknown): RumoError {
  const isForeign = typeof tool === "function" || (isRecord(tool) && typeof tool.invoke === "function");
  const remedy = isForeign
    ? "It is not an AI SDK tool. Use rumo/langchain, rumo/openai-agents or governFunction, or wrap it in one and govern that."
    : "Give it one that does its work in this process, or leave the tool out.";
  return new RumoError(
    "invalid",
    "INVALID_OPTION",
    `The tool "${name}" has no execute function, so Rumo cannot govern it. ${remedy}`,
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
