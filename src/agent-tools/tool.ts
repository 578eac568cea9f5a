import type { z } from "zod";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import type { Workspace } from "../operations/context.js";
import { readPlanMode } from "../plan-mode/operations.js";
import { reminderOf } from "../plan-mode/reminder.js";

/** How a person reaches a run that waits for one. */
export interface Handoff {
  /** Writes a `rumo` command line that acts on this catalog, database and tenant. */
  command?: ((...words: string[]) => string) | undefined;
  url?: ((run: Run) => string | undefined) | undefined;
}

export interface ToolContext {
  workspace: Workspace;
  /** Fixed by whoever mounted the tools, and always an agent. */
  principal: Principal;
  handoff: Handoff;
  /** Stays the same if the caller's loop replays this call. */
  callId?: string | undefined;
  /** Aborted when the caller has stopped waiting, and so will not hear the answer. */
  signal?: AbortSignal | undefined;
  /** The chat whose plan applies. Without one, that which the user's agents share. */
  conversation?: string;
}

/** One thing that an agent can ask of Rumo, whichever protocol carries it. */
export interface AgentTool<Input = unknown> {
  name: string;
  description: string;
  /** Strict, so that an attempt to name a user or to approve is refused and not ignored. */
  input: z.ZodType<Input>;
  readOnly: boolean;
  call(input: Input, context: ToolContext): Promise<object>;
}

export function agentTool<Input>(tool: AgentTool<Input>): AgentTool {
  return tool;
}

/** While a plan is under way, every answer carries its reminder. */
export async function answerOf(
  tool: AgentTool,
  input: unknown,
  context: ToolContext,
): Promise<{ body: object; isError: boolean }> {
  const answer = await outcomeOf(tool, input, context);
  // The call has been made, so its answer must arrive even if the plan cannot be read.
  const reminder = await readPlanMode(context.workspace, context.principal).then(reminderOf, () => undefined);
  return reminder === undefined ? answer : { ...answer, body: { ...answer.body, reminder } };
}

/** A refusal is an answer that the agent can act on. Any other error is thrown. */
async function outcomeOf(
  tool: AgentTool,
  input: unknown,
  context: ToolContext,
): Promise<{ body: object; isError: boolean }> {
  try {
    const body = await tool.call(input, { ...context, principal: { ...context.principal, agent: true } });
    return { body: asJson(body), isError: false };
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { body: asJson({ error }), isError: true };
  }
}

function asJson(body: object): object {
  return JSON.parse(JSON.stringify(body, (_key, value) => (typeof value === "bigint" ? String(value) : value)));
}
