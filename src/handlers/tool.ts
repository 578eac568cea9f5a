import { isRecord } from "../model/facts.js";
import { parseJsonOrText } from "../model/json.js";
import type { ToolHandler } from "../model/tool.js";
import type { Attempt } from "./attempt.js";
import { unsent } from "./call-error.js";
import { saysThereIsMore } from "./http/more-pages.js";
import { textOfResult } from "./mcp/tool-errors.js";
import { Renderer } from "./render.js";

/** Finds a tool by its name and calls it once. It throws a `CallError`. */
export type CallTool = (name: string, input: Record<string, unknown>, attempt: Attempt) => Promise<unknown>;

const MCP_RESULT_KEYS = ["content", "structuredContent", "isError", "_meta", "resultType"];

export async function callNamedTool(handler: ToolHandler, attempt: Attempt, callTool?: CallTool): Promise<unknown> {
  if (callTool === undefined) throw unsent(`This process has no tool ${handler.name}`, "SYSTEM_ERROR");
  const input =
    handler.arguments === undefined ? attempt.input : new Renderer(attempt).data(handler.arguments, "arguments");
  const result = dataIn(await callTool(handler.name, input as Record<string, unknown>, attempt));
  attempt.hasMore = !attempt.call.write && handler.next !== false && saysThereIsMore({ result });
  return result;
}

/** A tool answers a model, so its data is often JSON text, and from an MCP server it comes in an envelope. */
export function dataIn(answer: unknown): unknown {
  if (typeof answer === "string") return /^\s*[[{]/.test(answer) ? parseJsonOrText(answer) : answer;
  if (!isMcpResult(answer)) return answer;
  const { structuredContent, content = [] } = answer;
  if (structuredContent !== undefined) return structuredContent;
  if (content.length === 0) return null;
  return content.every(({ type }) => type === "text") ? dataIn(textOfResult(answer)) : content;
}

function isMcpResult(answer: unknown): answer is { content?: { type: string }[]; structuredContent?: unknown } {
  if (!isRecord(answer) || !Object.keys(answer).every((key) => MCP_RESULT_KEYS.includes(key))) return false;
  const { content = answer.structuredContent === undefined ? undefined : [] } = answer;
  return Array.isArray(content) && content.every((block) => isRecord(block) && typeof block.type === "string");
}
