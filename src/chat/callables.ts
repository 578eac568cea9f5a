import { z } from "zod";
import { callOfWork } from "../agent-tools/call-of-work.js";
import { mayBeAllowed, schemasOf } from "../agent-tools/listing.js";
import { workFields } from "../agent-tools/planning.js";
import { goalOrPlan } from "../agent-tools/work.js";
import type { Call, Outcome } from "../calls/call.js";
import { originOfWrites } from "../calls/origins.js";
import { makeCall } from "../calls/protocol.js";
import type { GovernedTool } from "../calls/tool.js";
import { resultOf } from "../calls/tool-answer.js";
import type { CallContext, ToolCaller } from "../calls/tool-call.js";
import { makeToolCall, toolCallOf } from "../calls/tool-call.js";
import { isReadTool } from "../calls/tool-settings.js";
import { type Capability, isWrite } from "../model/capability.js";
import { sha256 } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { invalidOption, principalOf } from "../operations/identity.js";
import { parseInput } from "../plan-mode/inputs.js";
import type { RunOptions } from "../runs/options.js";
import { oneStep, planProposal } from "../runs/validating.js";
import type { OfferedTool } from "./model-turn.js";
import type { WorkspaceTool } from "./workspace/catalog.js";

/** A tool whose call is a run. */
export interface Callable extends OfferedTool {
  isRead: boolean;
  /** Whether the model is told of it. */
  isListed: boolean;
  callOf(input: unknown, caller: ToolCaller): Call;
  make(input: unknown, caller: ToolCaller): Promise<Outcome>;
  resultOf?(run: Run): unknown;
}

type Described = Omit<Callable, "name" | "isListed">;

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

function ofWorkspaceTool(context: CallContext, { tool, description, input, prepare }: WorkspaceTool): Described {
  const preparing = (caller: ToolCaller): ToolCaller => ({
    ...caller,
    prepare: (given) => prepare(given, caller.principal),
  });
  return {
    description,
    inputSchema: jsonSchemaOf(input),
    isRead: isReadTool(tool.settings),
    callOf: (given, caller) => toolCallOf(context, tool, given, preparing(caller)),
    make: (given, caller) => makeToolCall(context, tool, given, preparing(caller)),
    resultOf,
  };
}

/** For a tool that stands for part of the catalog. */
function calling(
  context: Context,
  isRead: boolean,
  describe: (
    input: unknown,
    options: RunOptions & Pick<Call, "scope">,
  ) => Pick<Call, "tool" | "origin" | "input" | "plan">,
): Pick<Callable, "isRead" | "callOf" | "make"> {
  const callOf = (input: unknown, caller: ToolCaller): Call => ({
    ...caller,
    ...describe(input, { ...caller.principal, context: caller.context, scope: caller.scope }),
    isRead,
  });
  return { isRead, callOf, make: async (input, caller) => makeCall(context, callOf(input, caller)) };
}

function ofCapability(context: Context, capability: Capability): Described {
  const { id, description = "", effect, needs, optional, provides } = capability;
  const names = [...needs, ...optional];
  const properties = {
    ...Object.fromEntries(names.map((name) => [name, {}])),
    ...schemasOf(context.catalogs.inForce.catalog, names, capability),
  };
  return {
    description: `${description} (${id}; effect: ${effect}; provides: ${provides.join(", ") || "nothing"})`.trim(),
    inputSchema: { type: "object", properties, required: needs },
    ...calling(context, !isWrite(capability), (input, options) => {
      if (!isRecord(input)) throw invalidOption("input", "must be an object of fact names and values");
      return {
        tool: id,
        origin: originOfWrites(context, principalOf(options), [id]),
        input,
        plan: async () => planProposal(context, oneStep(id, input), options),
      };
    }),
  };
}

const runInput = z.strictObject(workFields);

function runner(context: Context, isListed: boolean): Callable {
  return {
    name: "run",
    description:
      "Runs a goal of the catalog, or a plan of several capabilities. Use it where a capability's guards need facts from earlier steps.",
    inputSchema: jsonSchemaOf(runInput),
    isListed,
    ...calling(context, false, (given, options) => {
      const { input, objective, ...work } = parseInput(runInput, given);
      return callOfWork(context, goalOrPlan(work), { input, objective, ...options });
    }),
  };
}

function isToolAllowed({ tools }: CallContext, principal: Principal, tool: GovernedTool): boolean {
  const compiled = tools.catalogNow(tool);
  const capability = compiled.catalog.capabilities.get(tool.name);
  return capability !== undefined && !tools.settingsOf(tool).hidden && mayBeAllowed(compiled, principal, capability);
}

/** The workspace's capabilities and the user's own, under names that none of `reserved` has. */
export function callablesOf(
  context: CallContext,
  principal: Principal,
  bundled: readonly WorkspaceTool[],
  reserved: readonly string[],
): Callable[] {
  const compiled = context.catalogs.inForce;
  const taken = new Set([...reserved, "run"]);
  const isAllowed = (capability: Capability): boolean => mayBeAllowed(compiled, principal, capability);
  const own = [...compiled.catalog.capabilities.values()].filter(({ run }) => run);
  const listed = new Set(own.filter(isAllowed).slice(0, MOST_CAPABILITIES_LISTED));
  return [
    ...bundled.map((each) => ({
      ...ofWorkspaceTool(context, each),
      name: nameFor(each.tool.name, taken),
      isListed: isToolAllowed(context, principal, each.tool),
    })),
    ...own.map((capability) => ({
      ...ofCapability(context, capability),
      name: nameFor(capability.id, taken),
      isListed: listed.has(capability),
    })),
    runner(context, own.length > 0),
  ];
}
