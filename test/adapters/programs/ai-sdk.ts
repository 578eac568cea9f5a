// For either version of the SDK.
import {
  dynamicTool,
  generateText,
  type LanguageModel,
  type ModelMessage,
  stepCountIs,
  streamText,
  type ToolSet,
  tool,
} from "ai";
import { awaitsApproval, catchUp, createRumo, type GovernedExecution, isToolNotice } from "rumo";
import { z } from "zod";

declare const model: LanguageModel;
declare const messages: ModelMessage[];
declare const anyTools: ToolSet;

const rumo = await createRumo();
const pay = tool({
  inputSchema: z.object({ sum: z.number() }),
  execute: async ({ sum }, { rumo: call }: GovernedExecution) => ({ paid: sum, by: call?.principal.user }),
  toModelOutput: ({ output }) => ({ type: "text", value: `Paid ${output.paid}` }),
});
const count = tool({
  inputSchema: z.object({ upTo: z.number() }),
  async *execute({ upTo }) {
    yield upTo;
  },
});
const other = dynamicTool({ inputSchema: z.object({}), execute: async () => 1 });
const tools = rumo.govern({ pay, count }, { user: "ana", tools: { count: { effect: "read" } } });

const { staticToolCalls, staticToolResults } = await generateText({
  model,
  tools,
  messages: await catchUp(tools, messages),
  stopWhen: [stepCountIs(5), awaitsApproval],
});
for (const call of staticToolCalls) {
  if (call.toolName !== "pay") continue;
  call.input.sum satisfies number;
  // @ts-expect-error The input keeps its type.
  call.input.upTo;
}
for (const result of staticToolResults) {
  if (result.toolName === "count" && !isToolNotice(result.output)) result.output satisfies number;
  if (result.toolName !== "pay") continue;
  if (!isToolNotice(result.output)) result.output.paid satisfies number;
  // @ts-expect-error It may be a notice.
  result.output.paid;
}

streamText({ model, messages, tools: { ...rumo.govern({ other }), ...rumo.planningTools({ user: "ana" }) } });
streamText({ model, messages, tools: rumo.govern(anyTools, { scope: ({ toolCallId }) => toolCallId }) });
rumo.planningTools() satisfies ToolSet;
await tools.pay.execute({ sum: 1 }, { repeatOf: "run" });
// @ts-expect-error The input keeps its type.
await tools.pay.execute({ sum: "1" });
// @ts-expect-error No tool has that name.
rumo.govern({ pay }, { tools: { pey: {} } });
