import type { ModelMessage, Tool } from "ai";
import type { Rumo, Run, ToolNotice } from "../../src/index.js";

export type Told = ToolNotice & Record<string, unknown>;

/** One conversation, which keeps its messages as the AI SDK does. */
export class Talk {
  messages: ModelMessage[] = [];
  #calls = 0;

  /** With an `id`, the provider gives every call that one. */
  constructor(private readonly id?: string) {}

  async call(tools: Record<string, Tool>, toolName: string, input: object = { sum: 1 }): Promise<Told> {
    const toolCallId = this.id ?? `call_${Math.random()}_${this.#calls++}`;
    const tool = tools[toolName];
    const value = await tool.execute?.(input, { toolCallId, messages: this.messages });
    const output = (await tool.toModelOutput?.({ toolCallId, input, output: value })) ?? {
      type: "json",
      value: value ?? null,
    };
    const step = [
      { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input }] },
      { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] },
    ];
    this.messages = [...this.messages, ...JSON.parse(JSON.stringify(step))];
    return value;
  }
}

/** A call with no messages. */
export function callAlone(tool: Tool, input: object = { sum: 1 }, more: object = {}): Promise<Told> {
  return tool.execute?.(input, { toolCallId: "a", messages: [], ...more });
}

export function approve(
  rumo: Rumo,
  { runId = "", fingerprint = "" }: ToolNotice,
  who: object = { user: "ana" },
): Promise<Run> {
  return rumo.approve(runId, { fingerprint, ...who });
}

export function paying(execute: (input: never) => unknown, fields: object = {}): { pay: Tool } {
  return { pay: { execute: async (input: never) => execute(input), ...fields } as Tool };
}
