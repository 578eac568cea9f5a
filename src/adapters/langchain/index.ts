import { ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool, DynamicTool, type StructuredTool, Tool } from "@langchain/core/tools";
import { isToolNotice } from "../../calls/notice.js";
import { isRecord } from "../../model/facts.js";
import { invalidOption } from "../../operations/identity.js";
import type { Governing, Governor } from "../governor.js";
import type { GovernOptions } from "../options.js";
import { requireUnrounded } from "../rounded-numbers.js";
import { describeTool, type LangChainTool } from "./describe-tool.js";
import { conversationOf, pause, type RunConfig, storedAs, threadOf } from "./graph.js";
import { revived, shownOf } from "./results.js";

export type { GovernedConfig } from "./describe-tool.js";
export type { RunConfig } from "./graph.js";

/**
 * The same LangChain tools, with each call under policy, confirmation and the journal. In a graph with a checkpointer, a
 * call that waits for approval interrupts it.
 * @example createAgent({ model, tools: govern(rumo, [transfer], { user: (config) => config.configurable?.user }) });
 */
export function govern(
  rumo: Governing,
  tools: readonly LangChainTool[],
  options?: GovernOptions<string, RunConfig>,
): StructuredTool[] {
  if (!Array.isArray(tools)) throw invalidOption("tools", "must be a list of LangChain tools");
  const governor = rumo.governor(
    tools.map((tool) => describeTool(tool)),
    options,
  );
  return tools.filter(({ name }) => !governor.settingsOf(name).hidden).map((tool) => governed(governor, tool));
}

/** A new tool and no copy, since a class of its own could do its work in any method. */
function governed(governor: Governor<RunConfig>, tool: LangChainTool): StructuredTool {
  const { name, description, schema, returnDirect, responseFormat, verboseParsingErrors } = tool as StructuredTool;
  const { extras, metadata, tags, callbacks, defaultConfig } = tool as StructuredTool;
  const fields = {
    name,
    description,
    returnDirect,
    responseFormat,
    verboseParsingErrors,
    extras,
    metadata,
    tags,
    callbacks,
    defaultConfig,
  };

  const func: DynamicStructuredTool["func"] = async (parsed, runManager, given) => {
    const config: RunConfig = given ?? {};
    const input = tool instanceof Tool ? { input: parsed } : parsed;
    const callId = config.toolCall?.id;
    requireUnrounded(input);
    const stored = storedAs(config);
    const answer = await governor.call(describeTool(tool, config, runManager), input, {
      config,
      thread: threadOf(config),
      signal: config.signal,
      storedAs: stored,
      conversation: { ...conversationOf(config, name, input), shownAs: (result) => shownOf(result, responseFormat) },
    });
    if (isToolNotice(answer) && answer.rumo === "AWAITING_CONFIRMATION") {
      // Once resumed the call must find this run again, and not ask anew. Any write but a repeatable one does.
      const { effect = "write", repeatable } = governor.settingsOf(name);
      if (stored !== undefined || (effect.toLowerCase() !== "read" && !repeatable))
        await pause(config, { ...answer, tool: name, input });
    }
    return returnedFor(answer, { name, responseFormat }, callId);
  };
  return tool instanceof Tool
    ? Object.assign(new DynamicTool({ ...fields, func }), { schema })
    : new DynamicStructuredTool({ ...fields, schema, func });
}

/** What the tool's function returns for an answer. Only a result, fresh or earlier, has the status of a success. */
async function returnedFor(
  answer: unknown,
  { name, responseFormat }: Pick<StructuredTool, "name" | "responseFormat">,
  callId: string | undefined,
): Promise<unknown> {
  const hasArtifact = responseFormat === "content_and_artifact";
  const asError = (content: string, value: unknown): unknown => {
    const error = callId ? new ToolMessage({ status: "error", content, name, tool_call_id: callId }) : value;
    return hasArtifact ? [error, undefined] : error;
  };
  if (isRecord(answer) && answer.isError === true) return asError(JSON.stringify(answer.content ?? answer), answer);
  if (!isToolNotice(answer)) return revived(answer, callId);
  if (answer.rumo !== "ALREADY_DONE") return asError(JSON.stringify(answer), answer);
  // An artifact is not for the model, so it stays beside the notice.
  const { result } = answer;
  const notice = { ...answer, result: shownOf(result, responseFormat) };
  return hasArtifact ? [notice, Array.isArray(result) ? await revived(result[1], callId) : undefined] : notice;
}
