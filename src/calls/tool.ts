import type { CapabilityDefinition } from "../catalog/definition.js";
import { sha256 } from "../model/digest.js";
import { Refused } from "../model/failure.js";
import type { HandlerContext } from "../model/handler.js";
import type { ToolSettings } from "./tool-settings.js";

/** A tool as an adapter describes it. */
export interface GovernedTool {
  name: string;
  settings: ToolSettings;
  /** The source of its function. Behind an adapter that may be the same for every tool. */
  code: string;
  /** The JSON Schema of its input. It is asked for only when the tool is called. */
  schema(): unknown;
  /** It has MCP's `openWorldHint: false`, so an error that it answers means that it changed nothing. */
  isClosedWorld?: boolean | undefined;
  /** For Rumo's own tools: further fields of its capability. */
  declared?: Pick<CapabilityDefinition, "description" | "untrusted"> & { runsAgentCode?: boolean };
  execute(input: unknown, context: HandlerContext): unknown;
}

export function toolIdOf({ name, settings: { origin } }: Pick<GovernedTool, "name" | "settings">): string {
  return origin === undefined ? name : `${name}@${sha256(origin).slice(0, 16)}`;
}

/** A tool that is known only from the catalog's `tools`. */
export function listedTool(name: string, execute: GovernedTool["execute"] = notHere): GovernedTool {
  return { name, settings: {}, code: "", schema: () => null, execute };
}

function notHere(): never {
  throw new Refused("This process does not have the tool.");
}
