// What a call can learn of the LangGraph run that makes it. LangGraph itself is loaded only to pause one.
import { isDeepStrictEqual } from "node:util";
import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { type Answer, type Conversation, plainlyDiffer } from "../../calls/conversation.js";
import { isRecord } from "../../model/facts.js";

/** In a call's config: its arguments before the tool's schema has parsed them. */
export const ARGS = Symbol("rumo.args");

/** What LangChain gives a tool of its run. */
export interface RunConfig extends RunnableConfig {
  toolCall?: ToolCall | undefined;
  /** The `context` of `agent.invoke`. It has no type here, as `configurable` has none. */
  context?: RunnableConfig["configurable"];
  state?: unknown;
  /** For a program that calls the tool itself: the ended run of an identical call, which is meant to happen once more. */
  repeatOf?: string | undefined;
}

/** What only Rumo reads of it. */
export interface CallConfig extends RunConfig {
  [ARGS]?: unknown;
  executionInfo?: { nodeAttempt: number };
}

/** What an option that is a function is given. Each part is empty if the run has none. */
export type OptionsConfig = RunConfig & Record<"configurable" | "context", NonNullable<RunConfig["configurable"]>>;

export function forOptions(config: RunConfig): OptionsConfig {
  return { ...config, configurable: config.configurable ?? {}, context: config.context ?? {} };
}

/** A node that gives a call a `configurable` of its own replaces the graph's, and would hide the thread and the task. */
export function withinGraph(config: RunConfig = {}): RunConfig {
  const around: RunConfig | undefined = AsyncLocalStorageProviderSingleton.getRunnableConfig();
  return { ...config, configurable: { ...around?.configurable, ...config.configurable } };
}

/** In `configurable`, which LangChain passes down: the run of the governed tool that makes this call, if one does. */
export const OUTER_RUN = "__rumo_run";

export function threadOf({ configurable }: RunConfig): string | undefined {
  const thread: unknown = configurable?.thread_id;
  return thread === undefined || thread === null ? undefined : String(thread);
}

/** A tool node passes its state on. A node of the program's own leaves it as its task's input. */
function messagesOf({ state, configurable }: RunConfig): BaseMessage[] {
  const held: unknown = state ?? configurable?.__pregel_scratchpad?.currentTaskInput;
  const messages = isRecord(held) ? held.messages : held;
  return Array.isArray(messages) ? messages : [];
}

/** A node may call a tool for itself, and then the messages will never hold the result. */
export function isInMessages(config: RunConfig): boolean {
  const { toolCall } = config;
  const asked = messagesOf(config).findLast((message) => AIMessage.isInstance(message));
  return toolCall !== undefined && (asked?.tool_calls ?? []).some(({ id }) => id === toolCall.id);
}

/** Interrupts a graph that has a checkpointer. */
export async function pause(config: RunConfig, value: unknown): Promise<void> {
  const { interrupt } = await import("@langchain/langgraph");
  // `interrupt` returns once for each time that the graph has been resumed, and then throws. No such value approves.
  AsyncLocalStorageProviderSingleton.runWithConfig(config, () => {
    for (;;) interrupt(value);
  });
}

export function conversationOf(config: RunConfig, tool: string, input: unknown): Conversation | undefined {
  if (!isInMessages(config)) return undefined;
  // Messages hold arguments as the model wrote them, before the schema's defaults.
  const isThisCall = ({ tool: other, input: args }: Answer): boolean =>
    other === tool && !plainlyDiffer(args, config.toolCall?.args) && isDeepStrictEqual(args, config.toolCall?.args);
  const answers = (): Answer[] =>
    answersIn(messagesOf(config)).map((answer) => (isThisCall(answer) ? { ...answer, input } : answer));
  return { callId: config.toolCall?.id, answers };
}

/** Ids may be reused, so a result belongs to the first call of the latest step that is still open under its id. */
function answersIn(messages: readonly BaseMessage[]): Answer[] {
  const answers: Answer[] = [];
  let open: ToolCall[] = [];
  let step = 0;
  for (const message of messages) {
    if (AIMessage.isInstance(message)) {
      open = [...(message.tool_calls ?? [])];
      step++;
    }
    if (!ToolMessage.isInstance(message)) continue;
    const { tool_call_id: callId, content: output, status } = message;
    const index = open.findIndex(({ id }) => id === callId);
    const [call] = index < 0 ? [] : open.splice(index, 1);
    const isNotice = typeof output === "string" && output.startsWith('{"rumo":');
    if (call !== undefined && (status !== "error" || isNotice))
      answers.push({ step, tool: call.name, callId, input: call.args, output });
  }
  // The model has not yet seen the results of the step that is being carried out.
  return answers.filter((answer) => answer.step < step);
}
