import type { JSONValue, Tool, ToolExecutionOptions } from "ai";
import { isToolNotice, type ToolNotice } from "../../calls/notice.js";
import { encodeValue } from "../../model/codec.js";
import { RumoError } from "../../model/diagnostic.js";

export type Execute = (input: unknown, options: ToolExecutionOptions) => unknown;

export type Governed<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends Tool<infer Input, infer Output> ? Tool<Input, Output | ToolNotice> : never;
};

/** A tool that runs in a browser or at the provider would pass for governed, and not be. */
export function executeOf(name: string, tool: Tool): Execute {
  if (typeof tool?.execute === "function") return tool.execute.bind(tool);
  const message = `The tool "${name}" has no execute function, so Rumo cannot govern it. Pass it to the model beside the governed ones.`;
  throw new RumoError("invalid", "INVALID_OPTION", message);
}

/** The same tool to the model, with another `execute`. Its own view of a result is not asked about a notice. */
export function withExecute(tool: Tool, execute: Execute): Tool {
  const { outputSchema: _, toModelOutput, ...rest } = tool;
  const wrapped = { ...rest, execute } as Tool;
  if (toModelOutput !== undefined) {
    wrapped.toModelOutput = (call) =>
      isToolNotice(call.output) ? { type: "json", value: call.output as unknown as JSONValue } : toModelOutput(call);
  }
  return wrapped;
}

/** A tool may stream its progress. Its result is the last value. */
export async function finalResult(returned: unknown): Promise<unknown> {
  if (typeof returned !== "object" || returned === null || !(Symbol.asyncIterator in returned)) return returned;
  let last: unknown;
  for await (const value of returned as AsyncIterable<unknown>) last = value;
  return last;
}

/** A client's reply often holds methods. The model would have got its JSON, so that is no reason to doubt the write. */
export function storable(result: unknown): unknown {
  try {
    encodeValue(result);
    return result;
  } catch {
    return JSON.parse(JSON.stringify(result) ?? "null");
  }
}
