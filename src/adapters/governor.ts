import { usualAdvice } from "../calls/advice.js";
import type { Caller } from "../calls/call.js";
import type { Conversation } from "../calls/conversation.js";
import type { GovernedTool } from "../calls/tool.js";
import { answerTo, resultOf } from "../calls/tool-answer.js";
import { type CallContext, callTool, governTools, makeToolCall, type ToolCaller } from "../calls/tool-call.js";
import type { ToolSettings } from "../calls/tool-settings.js";
import { isRecord } from "../model/facts.js";
import type { HandlerContext } from "../model/handler.js";
import { invalidOption, nameOption, principalOf } from "../operations/identity.js";
import { askerOf } from "./asking.js";
import { type CallOptions, checkedGovernOptions, type GovernOptions, optionsOfRun } from "./options.js";
import { notTheRequester, type Requester, requireSameRequester, requireSameRoles } from "./requester.js";

/** A framework's tool in Rumo's terms. */
export type ToolDescription = Omit<GovernedTool, "settings" | "declared">;

/** What a governed tool is told of its call. */
export type GovernedCall = Pick<HandlerContext, "runId" | "idempotencyKey" | "principal">;

/** What a framework knows of one call. */
export interface FrameworkCall<Config> extends Pick<Caller, "signal" | "repeatOf" | "key" | "storedAs"> {
  /** What the options that are functions are given. */
  config: Config;
  /** The scope, unless the options have one. */
  thread?: string | undefined;
  /** They win over the governor's options. */
  options?: CallOptions;
  /** For a stored call that is resumed. It is refused for any other user or scope, and with other roles it starts no run. */
  firstMadeFor?: Requester | undefined;
  /** Left out by a caller with no messages, which names `repeatOf` to write again. */
  conversation?:
    | (Omit<Conversation, "outputOf"> & {
        /** What the messages will hold for that result. */
        shownAs(result: unknown): unknown;
      })
    | undefined;
}

/** Some tools under one set of options. It holds all that adapters share, so that they only translate. */
export interface Governor<Config> {
  /** The tool's settings, with the catalog's laid over them. An adapter leaves a `hidden` tool out. */
  settingsOf(name: string): ToolSettings;
  /** For whom that call would be made. */
  requesterOf(call: FrameworkCall<Config>): Promise<Requester>;
  /**
   * Resolves to the tool's result or a notice, and rejects with the tool's own error if that changed nothing.
   * `tool` is one of the governor's, or another description of it that closes over this call.
   */
  call(tool: ToolDescription, input: unknown, call: FrameworkCall<Config>): Promise<unknown>;
  /** The same for a call that was told to wait for that run. It starts none, and rejects only if it cannot tell what became of it. */
  resume(tool: ToolDescription, input: unknown, call: FrameworkCall<Config>, run: AwaitedRun): Promise<Ending>;
}

/** The part of a `Rumo` that an adapter needs. */
export interface Governing {
  governor<Config>(tools: readonly ToolDescription[], options?: GovernOptions<string, Config>): Governor<Config>;
}

export type AwaitedRun = NonNullable<Caller["resumes"]>;
/** A result or a notice, or the error of a call that changed nothing. */
export type Ending = { answer: unknown } | { error: unknown };

export function createGovernor<Config>(
  context: CallContext,
  tools: readonly ToolDescription[],
  given: GovernOptions<string, Config> | undefined,
): Governor<Config> {
  const options = checkedGovernOptions(given);
  const settings = settingsByTool(tools, options.tools ?? {});
  const withSettings = (tool: ToolDescription): GovernedTool => ({ ...tool, settings: settings.get(tool.name) ?? {} });
  const governed = tools.map(withSettings);
  const { tenant, user } = options;
  const isAnyones = tenant === undefined && typeof user !== "string";
  // Tools made for one tenant must not serve another, so each of its users gets them at their own call.
  const ownerComesLater = !isAnyones && typeof user === "function";
  const fixedUser = typeof user === "string" ? user : undefined;
  governTools(context, governed, isAnyones ? undefined : principalOf({ tenant, user: fixedUser }));

  const settingsOf = (name: string): ToolSettings =>
    context.tools.settingsOf({ name, settings: settings.get(name) ?? {} });
  const optionsOf = async (call: FrameworkCall<Config>): Promise<CallOptions> => {
    const run = await optionsOfRun({ ...options, ...call.options }, call.config);
    return { ...run, scope: run.scope ?? call.thread };
  };
  const callerOf = async (tool: string, input: unknown, call: FrameworkCall<Config>): Promise<ToolCaller> => {
    const { config: _, thread: _t, options: _o, firstMadeFor: first, conversation, repeatOf, ...caller } = call;
    if (!settings.has(tool)) throw invalidOption("tool", `is "${tool}", which this governor was not given`);
    const run = await optionsOf(call).catch((error: unknown) => {
      throw first === undefined ? error : notTheRequester(first, error);
    });
    if (first !== undefined) requireSameRequester(first, requesterIn(run));
    const principal = principalOf({ ...run, agent: true });
    if (ownerComesLater) governTools(context, governed, principal);
    return {
      ...caller,
      principal,
      scope: run.scope,
      context: run.context,
      conversation: conversation && { ...conversation, outputOf: (ended) => conversation.shownAs(resultOf(ended)) },
      repeatOf: repeatOf === undefined ? undefined : nameOption("repeatOf", repeatOf),
      ask: askerOf(run.onConfirm, principal, { tool, input }),
      async prepare(given) {
        if (first !== undefined) requireSameRoles(first, principal);
        return given;
      },
    };
  };

  return {
    settingsOf,
    requesterOf: async (call) => requesterIn(await optionsOf(call)),
    call: async (tool, input, call) =>
      callTool(context, withSettings(tool), input, await callerOf(tool.name, input, call)),
    async resume(tool, input, call, resumes) {
      const caller = { ...(await callerOf(tool.name, input, call)), resumes };
      const outcome = await makeToolCall(context, withSettings(tool), input, caller);
      const hasMessages = call.conversation !== undefined;
      try {
        return { answer: answerTo(outcome, usualAdvice({ ...settingsOf(tool.name), hasMessages })) };
      } catch (error) {
        return { error };
      }
    },
  };
}

function requesterIn(options: CallOptions): Requester {
  const { tenant, user, roles } = principalOf(options);
  return { tenant, user, roles, ...(options.scope !== undefined && { scope: options.scope }) };
}

function settingsByTool(
  tools: readonly ToolDescription[],
  given: NonNullable<GovernOptions["tools"]>,
): Map<string, ToolSettings | undefined> {
  const settings = new Map<string, ToolSettings | undefined>();
  for (const { name } of tools) {
    if (settings.has(nameOption("a tool's name", name))) throw invalidOption("tools", `has two tools named "${name}"`);
    settings.set(name, Object.hasOwn(given, name) ? given[name] : undefined);
  }
  const stray = Object.keys(given).find((name) => !settings.has(name));
  if (stray !== undefined) throw invalidOption("tools", `has settings for "${stray}", which is not one of the tools`);
  return settings;
}

export function governedCallOf({ runId, idempotencyKey, principal }: HandlerContext): GovernedCall {
  return { runId, idempotencyKey, principal };
}

/** MCP's annotations, where a tool that was made from an MCP server's has kept them. */
export function isClosedWorld(tool: object): boolean {
  const holders: unknown[] = [tool, (tool as { metadata?: unknown }).metadata];
  return holders.some(
    (holder) => isRecord(holder) && isRecord(holder.annotations) && holder.annotations.openWorldHint === false,
  );
}
