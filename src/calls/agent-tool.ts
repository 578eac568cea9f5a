import type { z } from "zod";
import type { Run } from "../model/run.js";
import type { Context } from "../operations/context.js";
import type { Caller } from "./call.js";

/** How a person reaches a run that waits for one. */
export interface Handoff {
  /** Writes a `rumo` command line that acts on this catalog, database and tenant. */
  command?: ((...words: string[]) => string) | undefined;
  url?: ((run: Run) => string | undefined) | undefined;
}

/** One use of one of Rumo's own tools. Its principal is fixed by whoever mounted them. */
export interface ToolUse extends Pick<Caller, "principal" | "scope" | "conversation" | "signal" | "chat"> {
  context: Context;
  handoff: Handoff;
}

/** One thing that an agent can ask of Rumo, whichever protocol carries it. */
export interface AgentTool<Input = unknown> {
  name: string;
  description: string;
  /** Strict, so that an attempt to name a user or to approve is refused and not ignored. */
  input: z.ZodType<Input>;
  readOnly: boolean;
  call(input: Input, use: ToolUse): Promise<object>;
}

export function agentTool<Input>(tool: AgentTool<Input>): AgentTool {
  return tool;
}
