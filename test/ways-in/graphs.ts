import { deserialize, serialize } from "node:v8";
import type { BaseMessage } from "@langchain/core/messages";
import { type StructuredTool, tool } from "@langchain/core/tools";
import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { createRumo } from "rumo";
import { govern } from "rumo/langchain";
import { bankTools } from "./bank.js";
import { toldIn, transferPrompt } from "./model.js";
import type { Reply, Start } from "./way-in.js";

export interface Graph {
  invoke(
    input: unknown,
    config?: object,
  ): Promise<{ messages: BaseMessage[]; __interrupt__?: { value: Reply["told"] }[] }>;
}

export type BuildGraph = (modelUrl: string, tools: StructuredTool[], checkpointer?: MemorySaver) => Graph;

function chatModel(baseURL: string): ChatOpenAI {
  return new ChatOpenAI({ model: "scripted", apiKey: "scripted", maxRetries: 0, configuration: { baseURL } });
}

/** Each call of a step is a task of its own. */
export const prebuiltAgent: BuildGraph = (modelUrl, tools, checkpointer) =>
  createAgent({ model: chatModel(modelUrl), tools, checkpointer }) as Graph;

/** The calls of a step are one task, so all of them are made again when it is resumed. */
export const toolNodeGraph: BuildGraph = (modelUrl, tools, checkpointer) =>
  new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({
      messages: await chatModel(modelUrl).bindTools(tools).invoke(messages),
    }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer }) as Graph;

export function graphAgent(build: BuildGraph): Start {
  return async ({ catalog, bankUrl, modelUrl }) => {
    const rumo = await createRumo({ catalog });
    const own = bankTools(bankUrl).map(({ execute, ...fields }) => tool(execute, fields));
    const tools = govern(rumo, own, { user: ({ configurable }) => configurable?.user });
    const talk = async (input: unknown, thread: string, saver: MemorySaver): Promise<Reply> => {
      const result = await build(modelUrl, tools, saver).invoke(input, {
        configurable: { thread_id: thread, user: "ana" },
      });
      const told = result.__interrupt__?.[0].value ?? toldIn(result.messages.at(-1)?.text)[0];
      return { told, saved: serialize([thread, { storage: saver.storage, writes: saver.writes }]).toString("base64") };
    };
    return {
      transfer: (input, scope) =>
        talk({ messages: [{ role: "user", content: transferPrompt(input) }] }, scope, new MemorySaver()),
      resume(saved) {
        const [thread, checkpoints] = deserialize(Buffer.from(saved, "base64"));
        return talk(new Command({ resume: true }), thread, Object.assign(new MemorySaver(), checkpoints));
      },
      close: rumo.close,
    };
  };
}
