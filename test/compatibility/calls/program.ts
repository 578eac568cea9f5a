import { jsonSchema, type Tool, type ToolExecutionOptions } from "ai";
import { CATALOG } from "../catalog.js";

// The program that made the stored calls. It must not change, or their pins would.

export const PROGRAM_CATALOG = {
  capabilities: [
    ...CATALOG.capabilities,
    { id: "refund", requires: ["sku"], provides: ["refunded"], run: { command: ["echo", "refunded"] } },
  ],
  goals: [...CATALOG.goals, { id: "return", inputs: ["sku"], achieve: ["refunded"] }],
  policies: [
    {
      text: `permit (principal, action, resource);
        @confirm("treasury") permit (principal, action == Action::"refund", resource);
        @confirm("treasury") permit (principal, action == Action::"transfer", resource)
        when { context.input.to == "waiting" };`,
    },
  ],
};

/** Two users, since the calls of format 1 were told apart by user and not by scope. */
export const CALLERS = {
  "with a scope": { user: "ana", scope: "chat-1" },
  "with no scope": { user: "bia" },
};

export interface Payment {
  to: string;
}

/** What the release answered, and when. */
export interface Answers {
  at: number;
  byUser: Record<string, Record<"told" | "waiting" | "doubt", { runId: string; fingerprint: string }>>;
  runs: Record<"told" | "waiting", { runId: string; confirmation?: { fingerprint: string } }>;
}

export function toolsThat(send: (payment: Payment) => void): Record<"transfer" | "wire", Tool> {
  const execute = async (payment: Payment): Promise<object> => {
    send(payment);
    return { ok: true };
  };
  // A call is pinned to its function's source, which each compiler prints in its own way.
  execute.toString = () => "async (payment) => bank.send(payment)";
  const tool = { inputSchema: jsonSchema<Payment>({ type: "object" }), execute };
  return { transfer: tool, wire: tool };
}

/** Calls a tool as the AI SDK would. With no options, it is a call that came over MCP. */
export async function use(tool: Tool | undefined, input: object, options: object = {}): Promise<unknown> {
  if (tool?.execute === undefined) throw new Error("There is no such tool.");
  return tool.execute(input, options as ToolExecutionOptions);
}
