import { z } from "zod";
import { mayBeAllowed, schemasOf } from "../agent-tools/listing.js";
import { goalFields, planField } from "../agent-tools/planning.js";
import type { ToolContext } from "../agent-tools/tool.js";
import { callCapability, callTool } from "../calls/calling.js";
import { INPUT_FACT, RESULT_FACT } from "../calls/tool-capability.js";
import { type Capability, isWrite } from "../model/capability.js";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import type { Run } from "../model/run.js";
import type { Workspace } from "../operations/context.js";
import { parseInput } from "../plan-mode/inputs.js";
import { runGoal } from "../runs/starting.js";
import { type RunPlanOptions, runPlan } from "../runs/validating.js";
import type { OfferedTool } from "./model-turn.js";
import type { WorkspaceTool } from "./workspace/catalog.js";

/** A tool whose call is a run. */
export interface Callable extends OfferedTool {
  isRead: boolean;
  /** Whether the model is told of it. */
  isListed: boolean;
  start(input: unknown, options: RunPlanOptions): Promise<Run>;
  resultOf?(run: Run): unknown;
}

/** Providers take about 128 tools. The rest of a large catalog is reached through `run`. */
const MOST_CAPABILITIES_LISTED = 100;
const LONGEST_NAME = 64;

export function jsonSchemaOf(input: z.ZodType): OfferedTool["inputSchema"] {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  return schema;
}

/** Providers allow few characters in a name, so two ids may come to the same one. */
function nameFor(id: string, taken: Set<string>): string {
  const plain = id.replace(/[^\w-]/g, "_");
  const isFree = plain.length <= LONGEST_NAME && !taken.has(plain);
  const name = isFree ? plain : `${plain.slice(0, LONGEST_NAME - 9)}_${sha256(id).slice(0, 8)}`;
  taken.add(name);
  return name;
}

function ofWorkspaceTool(
  { workspace, principal }: ToolContext,
  tool: WorkspaceTool,
): Omit<Callable, "name" | "isListed"> {
  return {
    description: tool.description,
    inputSchema: jsonSchemaOf(tool.input),
    isRead: tool.isRead,
    start: async (input, options) =>
      callTool(workspace, tool.id, { [INPUT_FACT]: await tool.prepare(input, principal) }, options),
    resultOf({ outputs }) {
      const stored = outputs[RESULT_FACT];
      return isRecord(stored) ? stored.value : undefined;
    },
  };
}

function ofCapability(workspace: Workspace, capability: Capability): Omit<Callable, "name" | "isListed"> {
  const { id, description = "", effect, needs, optional, provides } = capability;
  const names = [...needs, ...optional];
  const properties = {
    ...Object.fromEntries(names.map((name) => [name, {}])),
    ...schemasOf(workspace.compiled.catalog, names, capability),
  };
  return {
    description: `${description} (${id}; effect: ${effect}; provides: ${provides.join(", ") || "nothing"})`.trim(),
    inputSchema: { type: "object", properties, required: needs },
    isRead: !isWrite(capability),
    start: (input, options) => callCapability(workspace, id, input as Record<string, unknown>, options),
  };
}

const runInput = z.strictObject({ ...goalFields, goal: goalFields.goal.optional(), plan: planField.optional() });

function runner(workspace: Workspace, isListed: boolean): Callable {
  return {
    name: "run",
    description:
      "Runs a goal of the catalog, or a plan of several capabilities. Use it where a capability's guards need facts from earlier steps.",
    inputSchema: jsonSchemaOf(runInput),
    isRead: false,
    isListed,
    async start(given, options) {
      const { goal, plan, ...request } = parseInput(runInput, given);
      if (goal !== undefined && plan === undefined) return runGoal(workspace, goal, { ...request, ...options });
      if (plan !== undefined && goal === undefined) return runPlan(workspace, plan, { ...request, ...options });
      throw new RumoError("invalid", "INVALID_INPUT", 'Give either "goal" or "plan".');
    },
  };
}

/** The workspace's capabilities and the user's own, under names that none of `reserved` has. */
export function callablesOf(
  context: ToolContext,
  bundled: readonly WorkspaceTool[],
  reserved: readonly string[],
): Callable[] {
  const { workspace, principal } = context;
  const { compiled } = workspace;
  const taken = new Set([...reserved, "run"]);
  const isAllowed = (id: string): boolean => {
    const capability = compiled.catalog.capabilities.get(id);
    return capability !== undefined && mayBeAllowed(compiled, principal, capability);
  };
  const own = [...compiled.catalog.capabilities.values()].filter(({ id, run }) => run && !workspace.isTool(id));
  const listed = new Set(own.filter(({ id }) => isAllowed(id)).slice(0, MOST_CAPABILITIES_LISTED));
  return [
    ...bundled.map((tool) => ({
      ...ofWorkspaceTool(context, tool),
      name: nameFor(tool.id, taken),
      isListed: isAllowed(tool.id),
    })),
    ...own.map((capability) => ({
      ...ofCapability(workspace, capability),
      name: nameFor(capability.id, taken),
      isListed: listed.has(capability),
    })),
    runner(workspace, own.length > 0),
  ];
}
