// The SDK parses a call's arguments inside the tool's `invoke`. Its runners do it beforehand with these two functions.
import type { FunctionTool } from "@openai/agents";
import * as internal from "@openai/agents-core/utils/internal";
import { isRecord } from "../../model/facts.js";
import { copiesOf } from "./sdk-copies.js";

/** Nothing for a text that is no JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What `execute` would be given for these arguments, or why they do not fit. */
export type Input = internal.FunctionToolPreparedInput["result"];

export function inputOf(tool: FunctionTool, args: unknown): Input {
  if (!isRecord(args)) return { success: false, error: new Error("Its arguments are not a JSON object.") };
  return preparedBy(tool, JSON.stringify(args))?.prepared.result ?? { success: true, value: args };
}

/** Makes `invoke` take `result` for that text, and parse nothing. `false` if the SDK's `tool()` did not make that `invoke`. */
export function presetInput(tool: FunctionTool, text: string, details: object, result: Input): boolean {
  // This gets the parser's token and runs none of the schema, since the text is no JSON.
  const found = preparedBy(tool, "");
  found?.sdk.setFunctionToolPreparedInput(details, { ...found.prepared, input: text, result });
  return found !== undefined;
}

function preparedBy(
  tool: FunctionTool,
  text: string,
): { sdk: typeof internal; prepared: internal.FunctionToolPreparedInput } | undefined {
  for (const sdk of copiesOf("@openai/agents-core/utils/internal", internal)) {
    const prepared = sdk.prepareFunctionToolInput(tool, text);
    if (prepared !== undefined) return { sdk, prepared };
  }
  return undefined;
}
