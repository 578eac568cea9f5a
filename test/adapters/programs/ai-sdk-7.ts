import { generateText, type LanguageModel, tool } from "ai";
import { createRumo } from "rumo";
import { z } from "zod";

declare const model: LanguageModel;

const pay = tool({
  inputSchema: z.object({ sum: z.number() }),
  contextSchema: z.object({ user: z.string() }),
  execute: async ({ sum }, { context }) => ({ sum, by: context.user }),
});
const tools = (await createRumo()).govern({ pay }, { user: ({ context }) => context.user });

await generateText({ model, tools, prompt: "Pay.", toolsContext: { pay: { user: "ana" } } });
// @ts-expect-error The context keeps its type.
await generateText({ model, tools, prompt: "Pay.", toolsContext: { pay: { user: 1 } } });
