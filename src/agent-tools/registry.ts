import type { AgentTool } from "../calls/agent-tool.js";
import { PLAN_MODE_TOOLS } from "../plan-mode/agent-tools.js";
import { listCapabilities, listGoals } from "./listing.js";
import { plan, simulate, validate } from "./planning.js";
import { inspect, repeat, run } from "./running.js";

/** Every tool that an agent gets, over MCP or through the AI SDK. None may approve, answer or settle. */
export const AGENT_TOOLS: readonly AgentTool[] = [
  listGoals,
  listCapabilities,
  plan,
  simulate,
  validate,
  run,
  repeat,
  inspect,
  ...PLAN_MODE_TOOLS,
];
