import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { type LoopbackAnswer, type RecordedRequest, startLoopback } from "./loopback.js";

export interface ScriptedCall {
  name: string;
  input: unknown;
  id?: string;
}

/** One answer of the model. A string is its text. `http` answers in its place, as an outage would. */
export type Turn =
  | string
  | {
      text?: string;
      /** Structured output: as text, or through the `json` tool where the request offers one. */
      json?: unknown;
      toolCalls?: readonly ScriptedCall[];
      /** It ran out of output tokens. */
      truncated?: boolean;
      usage?: { input: number; output: number };
      http?: LoopbackAnswer;
    };

/** One turn for each request in order, or a function of the request and its number from 0. */
export type Script = readonly Turn[] | ((request: RecordedRequest, index: number) => Turn | Promise<Turn>);

export interface ScriptedModel {
  /** The base URL for either provider. It ends in `/v1`. */
  url: string;
  requests: RecordedRequest[];
  /** The real providers, pointed at this server. */
  openAiCompatible(): LanguageModel;
  anthropic(): LanguageModel;
  close(): Promise<void>;
}

interface Answer {
  text: string | undefined;
  calls: readonly Required<ScriptedCall>[];
  truncated: boolean;
  usage: { input: number; output: number };
}

/** A loopback server that speaks the OpenAI-compatible and the Anthropic protocol, without streaming. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  let count = 0;
  const server = await startLoopback(async (request) => {
    const index = count++;
    const turn = typeof script === "function" ? await script(request, index) : script[index];
    if (turn === undefined)
      return { status: 400, json: { error: { type: "script", message: "The script has ended." } } };
    if (typeof turn !== "string" && turn.http !== undefined) return turn.http;
    const answer = answerOf(typeof turn === "string" ? { text: turn } : turn, request, index);
    return { json: request.path.endsWith("/messages") ? asAnthropic(answer) : asOpenAi(answer, index) };
  });
  const baseURL = `${server.url}/v1`;
  return {
    url: baseURL,
    requests: server.requests,
    openAiCompatible: () =>
      createOpenAICompatible({ name: "scripted", baseURL, supportsStructuredOutputs: true })("scripted"),
    anthropic: () => createAnthropic({ baseURL, apiKey: "scripted" })("claude-sonnet-4-5"),
    close: server.close,
  };
}

function answerOf(turn: Exclude<Turn, string>, request: RecordedRequest, index: number): Answer {
  const { tools = [] } = request.json as { tools?: { name?: string }[] };
  const throughTool = turn.json !== undefined && tools.some(({ name }) => name === "json");
  const calls = throughTool ? [{ name: "json", input: turn.json }] : (turn.toolCalls ?? []);
  return {
    text: turn.json === undefined || throughTool ? turn.text : JSON.stringify(turn.json),
    calls: calls.map((call, position) => ({ id: `call_${index}_${position}`, ...call })),
    truncated: turn.truncated === true,
    usage: turn.usage ?? { input: 10, output: 5 },
  };
}

function asOpenAi({ text, calls, truncated, usage }: Answer, index: number): unknown {
  const toolCalls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text ?? null, ...(calls.length > 0 && { tool_calls: toolCalls }) };
  const ending = calls.length > 0 ? "tool_calls" : "stop";
  return {
    // LangGraph replaces a message that has the id of an earlier one.
    id: `chatcmpl-${index}`,
    object: "chat.completion",
    created: 0,
    model: "scripted",
    choices: [{ index: 0, message, finish_reason: truncated ? "length" : ending }],
    usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output },
  };
}

function asAnthropic({ text, calls, truncated, usage }: Answer): unknown {
  const ending = calls.length > 0 ? "tool_use" : "end_turn";
  return {
    id: "msg_scripted",
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [
      ...(text === undefined ? [] : [{ type: "text", text }]),
      ...calls.map((call) => ({ type: "tool_use", ...call })),
    ],
    stop_reason: truncated ? "max_tokens" : ending,
    stop_sequence: null,
    usage: { input_tokens: usage.input, output_tokens: usage.output },
  };
}
