import type { Attempt } from "../handlers/attempt.js";
import { CallError, unsent } from "../handlers/call-error.js";
import { contextOf } from "../handlers/function.js";
import type { Capability } from "../model/capability.js";
import { messageOf } from "../model/diagnostic.js";
import { type RiskLevel, riskRank } from "../model/risk.js";
import type { GovernedTool } from "./tool.js";
import { attempt } from "./tool-attempt.js";
import type { ToolRegistry } from "./tool-registry.js";
import { isReadTool, type ToolSettings } from "./tool-settings.js";

/** What the `tool` handler does. The step was judged by the catalog alone, so a tool with stricter settings is not called. */
export async function callForCapability(
  tools: ToolRegistry,
  name: string,
  input: unknown,
  made: Attempt,
): Promise<unknown> {
  const tool = await findTool(tools, name, made);
  const settings = tools.settingsOf(tool);
  // A server's tool that the catalog declares a read has its annotations' risk only for having been taken for a write.
  const stated = "serverId" in tool && isReadTool(settings) ? { ...settings, risk: undefined } : settings;
  const key = made.capability.judgedAs && stricterSetting(stated, made.capability.judgedAs);
  if (key !== undefined) {
    const message = `The tool ${name} was not called: its \`${key}\` is not the one that this step was judged with. State it under \`tools\` in the catalog`;
    throw unsent(message, "AUTHORIZATION_ERROR");
  }
  made.markSent();
  return attempt({ tool }, settings, input, contextOf(made));
}

async function findTool(tools: ToolRegistry, name: string, { call }: Attempt): Promise<GovernedTool> {
  const tool = await tools.find(name, call).catch((error: unknown) => {
    throw error instanceof CallError ? error : unsent(messageOf(error), "SYSTEM_ERROR");
  });
  if (tool !== undefined) return tool;
  throw unsent(`No server has a tool ${name}, and this process governs none for this user`, "RESOURCE_NOT_FOUND");
}

function stricterSetting(settings: ToolSettings, judged: Capability): keyof ToolSettings | undefined {
  const { effect, risk = "LOW", domain, resource = [], context = {} } = settings;
  if (judged.effect === "read" && !isReadTool(settings)) return "effect";
  if (effect?.toLowerCase() === "irreversible" && judged.effect !== "irreversible") return "effect";
  if (riskRank(risk.toUpperCase() as RiskLevel) > riskRank(judged.risk)) return "risk";
  if (domain !== undefined && domain !== judged.domain) return "domain";
  if ([resource].flat().length > judged.resource.length) return "resource";
  return Object.keys(context).every((key) => Object.hasOwn(judged.context, key)) ? undefined : "context";
}
