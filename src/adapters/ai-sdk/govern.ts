import type { ToolSet } from "ai";
import { type CallSettings, perform } from "../../calls/governing-call.js";
import { capabilityOfTool, type ToolSettings } from "../../calls/tool-capability.js";
import { toolRegistryOf } from "../../calls/tool-registry.js";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord } from "../../model/facts.js";
import { suggestion } from "../../model/nearest.js";
import { invalidOption, principalOf } from "../../operations/checks.js";
import type { Workspace } from "../../operations/context.js";
import type { Identity } from "../../operations/options.js";
import { METHOD_OPTIONS } from "../../option-names.js";
import { memoise } from "../../planner/memo.js";
import { type Execute, executeOf, type Governed, withExecute } from "./wrap.js";

export type { ConfirmAnswer, ConfirmRequest } from "../../calls/governing-call.js";

export interface GovernOptions<Name extends string = string> extends Omit<Identity, "agent">, CallSettings {
  /** By tool. A tool with no `effect` is a write. */
  tools?: { [Key in Name]?: ToolSettings };
}

/** Every other method takes `agent`, which `GovernOptions` leaves out. */
const OPTIONS: readonly string[] = METHOD_OPTIONS.govern.names.filter((name) => name !== "agent");

export function governTools<Tools extends ToolSet>(
  workspace: Workspace,
  tools: Tools,
  options: GovernOptions,
): Governed<Tools> {
  if (!isRecord(tools)) throw invalidOption("tools", "must be an object of AI SDK tools by name");
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown !== undefined) {
    throw new RumoError(
      "invalid",
      "INVALID_OPTION",
      `"${unknown}" is not an option of govern. ${suggestion(unknown, OPTIONS)}`,
    );
  }
  const stray = Object.keys(options.tools ?? {}).find((name) => !Object.hasOwn(tools, name));
  if (stray !== undefined) throw invalidOption("tools", `has settings for "${stray}", which is not one of the tools`);
  const principal = principalOf({ ...options, agent: true });
  const entries = Object.entries(tools).map(([name, tool]) => {
    const execute = executeOf(name, tool);
    return { name, tool, execute, capability: capabilityOfTool(name, tool.execute, options.tools?.[name]) };
  });
  const ready = toolRegistryOf(workspace).register(
    entries,
    options.user === undefined && options.tenant === undefined ? undefined : principal,
  );
  // Each call rejects with it.
  ready.catch(() => undefined);

  const wrapped = entries.map(({ name, tool, execute, capability }) => {
    const isRead = String(capability.effect).toLowerCase() === "read";
    const governed = { workspace, options, principal, name, isRead, execute, underWay: new Map() };
    const call: Execute = async (input, callOptions) => {
      await ready;
      warnOfStrayActions(workspace);
      return perform(governed, input, callOptions);
    };
    return [name, withExecute(tool, call)];
  });
  return Object.fromEntries(wrapped);
}

/** Once, at the first call. A rule that misspells its tool holds nothing back, and `rumo check` cannot see the tools. */
const warnOfStrayActions = memoise((workspace: Workspace) => {
  const strays = workspace.compiled.catalog.warnings.filter(({ code }) => code === "POLICY_UNKNOWN_ACTION");
  for (const { code, message, hint } of strays) {
    process.emitWarning(`A rule has no effect: ${message} ${hint}`, { type: "RumoWarning", code });
  }
  return strays;
});
