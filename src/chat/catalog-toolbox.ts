import { listCapabilities, listGoals } from "../agent-tools/listing.js";
import type { AgentTool, ToolUse } from "../calls/agent-tool.js";
import type { CallContext } from "../calls/tool-call.js";
import { RumoError } from "../model/diagnostic.js";
import { isRefused } from "../model/failure.js";
import { memoise } from "../model/memoise.js";
import { suggestion } from "../model/nearest.js";
import { enterPlanMode, PROGRESS_TOOLS, submitPlan } from "../plan-mode/agent-tools.js";
import { parseInput } from "../plan-mode/inputs.js";
import { type Callable, callablesOf, jsonSchemaOf } from "./callables.js";
import type { GovernedCalls } from "./governed-calls.js";
import type { OfferedTool } from "./model-turn.js";
import { type ChatRole, refusedAnswer, type ToolAnswer, type Toolbox } from "./toolbox.js";
import type { WorkspaceTool } from "./workspace/catalog.js";

const LISTINGS = [listGoals, listCapabilities];
const BY_ROLE: Readonly<Record<ChatRole, readonly AgentTool[]>> = {
  planner: [submitPlan],
  executor: [enterPlanMode, ...PROGRESS_TOOLS],
};
/** These start no run. */
const BOOKKEEPING = [...LISTINGS, ...BY_ROLE.planner, ...BY_ROLE.executor];

/** After any other error a run may be under way, so the call stays open and is carried on later. */
function refusalOf(error: unknown): ToolAnswer {
  if (isRefused(error)) return refusedAnswer("REFUSED", error.message);
  const isAnswer = error instanceof RumoError && (error.kind !== "conflict" || error.code === "WRONG_PHASE");
  if (!isAnswer || error.kind === "unavailable") throw error;
  const problem = error.diagnostics.map(({ message }) => message.replace(/^Step "call"/, "This call")).join(" ");
  return { body: { error }, problem: problem || error.message };
}

export function toolboxFor(
  use: ToolUse & { context: CallContext },
  bundled: readonly WorkspaceTool[],
  calls: GovernedCalls,
): Toolbox {
  const reserved = BOOKKEEPING.map(({ name }) => name);
  const callablesFor = memoise((_compiled: object) => callablesOf(use.context, use.principal, bundled, reserved));
  const callables = (): readonly Callable[] => callablesFor(use.context.catalogs.inForce);

  function offered(role: ChatRole): OfferedTool[] {
    const listed = callables().filter(({ isListed }) => isListed);
    const hasCatalog = listed.some(({ name }) => name === "run");
    const others = [...(hasCatalog ? LISTINGS : []), ...BY_ROLE[role]];
    return [
      ...listed.filter(({ isRead }) => isRead || role === "executor"),
      ...others.map((tool) => ({ ...tool, inputSchema: jsonSchemaOf(tool.input) })),
    ].map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  }

  async function call(name: string, input: unknown, key: string): ReturnType<Toolbox["call"]> {
    const tool = BOOKKEEPING.find((each) => each.name === name);
    if (tool !== undefined) return { body: await tool.call(parseInput(tool.input, input), use) };
    const callable = callables().find((each) => each.name === name);
    if (callable !== undefined) return calls.make(callable, input, key);
    const known = offered("executor").map((each) => each.name);
    return refusedAnswer("UNKNOWN_TOOL", `There is no tool "${name}". ${suggestion(name, known)}`);
  }

  return {
    offered,
    call: (name, input, key) => call(name, input, key).catch(refusalOf),
    withdraw: (name, input, key) =>
      calls.withdraw(
        callables().find((each) => each.name === name),
        input,
        key,
      ),
  };
}
