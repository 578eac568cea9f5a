import {
  type CallToolRequest,
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Tool,
} from "@modelcontextprotocol/server";
import type { ServerTool } from "../calls/servers/server-tool.js";
import { within } from "../calls/servers/within.js";
import { callTool, type ToolCaller } from "../calls/tool-call.js";
import { isReadTool } from "../calls/tool-settings.js";
import { forSdk, fromSdk } from "../handlers/mcp/long-numbers.js";
import { scopeOf } from "../mcp/scope.js";
import { RumoError } from "../model/diagnostic.js";
import { show } from "../runs/reading.js";
import { type ClientRequest, relaying } from "./client-request.js";
import { govern, type Offer, offerTo, REPEAT_TOOL, RESULT_TOOL } from "./offer.js";
import { isUnderOtherRoots, underOtherRoots } from "./other-roots.js";
import { answerOfRun, awaitResult, callToRepeat, repeatTool, resultTool } from "./own-tools.js";
import { ADVICE, errorResult, isNotice, toolResult } from "./results.js";
import type { Session } from "./session.js";

/** How long a client's listing waits for the servers' own. After that it has what they last said. */
const RELISTING_MS = 2000;

export async function listTools(session: Session): Promise<Tool[]> {
  const { context, principal, isReadOnly } = session;
  // A server need not announce a change.
  const upstreams = await context.servers.started(principal);
  await within(RELISTING_MS, Promise.all(upstreams.map(({ link }) => link.isUp && link.refresh())));
  const offered = [...govern(context, await offerTo(context, principal)).tools.values()].filter((tool) => {
    const settings = context.tools.settingsOf(tool);
    return !settings.hidden && (!isReadOnly || isReadTool(settings));
  });
  return forSdk([...offered.map(({ definition }) => definition), resultTool, ...(isReadOnly ? [] : [repeatTool])]);
}

export async function answerCall(
  session: Session,
  request: ClientRequest,
  { name, arguments: given = {} }: CallToolRequest["params"],
): Promise<CallToolResult | InputRequiredResult> {
  const { context, principal } = session;
  try {
    const held = await session.beforeCall?.(request);
    if (held !== undefined) return held;
    const offer = govern(context, await offerTo(context, principal));
    const reply = (answer: unknown, tool?: Tool): Promise<CallToolResult> =>
      replyTo(request, session, offer, answer, tool);
    const { signal, _meta } = request.mcpReq;
    const listener = { principal, signal, scope: scopeOf(_meta) };
    if (name === RESULT_TOOL) return await reply(await awaitResult(session, offer, given, listener));

    const isRepeat = name === REPEAT_TOOL;
    const call = isRepeat ? await callToRepeat(session, given) : { name, input: fromSdk(given), repeatOf: undefined };
    const tool = await toolNamed(session, offer, call.name);
    const called = isRepeat ? undefined : tool.definition;
    const asking = isReadTool(context.tools.settingsOf(tool)) ? undefined : session.questions?.askingFor(request);
    // While the person was reading, it was answered elsewhere. Calling again could start another write.
    const asked = asking?.about === undefined ? undefined : await show(context, asking.about, principal);
    if (asked?.tool === tool.name && asked.confirmation === undefined)
      return await reply(await answerOfRun(session, asked, listener), called);

    const ask = asking?.ask;
    const caller: ToolCaller = {
      ...listener,
      repeatOf: call.repeatOf,
      advice: ADVICE,
      key: asking?.key,
      ask: ask && (async (run) => ((await isUnderOtherRoots(session, offer, run.runId)) ? undefined : ask(run))),
    };
    const answer = await relaying(request, (relay) => callTool(context, tool.relaying(relay), call.input, caller));
    return asking?.pending() ?? (await reply(answer, called));
  } catch (error) {
    return errorResult(error);
  }
}

async function replyTo(
  { server }: ClientRequest,
  session: Session,
  offer: Offer,
  given: unknown,
  tool: Tool | undefined,
): Promise<CallToolResult> {
  const notice = isNotice(given) ? given : undefined;
  if (notice !== undefined) session.onNotice?.(notice);
  const isForeign = notice?.runId !== undefined && (await isUnderOtherRoots(session, offer, notice.runId));
  return server.projectCallToolResult(
    toolResult(isForeign ? underOtherRoots(notice) : given, tool),
    tool?.outputSchema,
  );
}

async function toolNamed({ context, principal, isReadOnly }: Session, offer: Offer, name: string): Promise<ServerTool> {
  // Looking for it gives a server that is down another try, and names that server if it fails.
  const isFoundLate = !offer.tools.has(name) && (await context.servers.find(name, principal)) !== undefined;
  const { tools } = isFoundLate ? govern(context, await offerTo(context, principal)) : offer;
  const tool = tools.get(name);
  const settings = tool && context.tools.settingsOf(tool);
  if (tool === undefined || settings === undefined || settings.hidden)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Tool ${name} not found`);
  if (isReadOnly && !isReadTool(settings))
    throw new RumoError(
      "forbidden",
      "NOT_AUTHORISED",
      `Nothing was done. ${name} writes, and this credential is read-only.`,
    );
  await tool.revive();
  return tool;
}
