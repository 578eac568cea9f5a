import { ToolNode } from "@langchain/langgraph/prebuilt";
import { createAgent, tool } from "langchain";
import { createRumo } from "rumo";
import { type GovernedConfig, govern } from "rumo/langchain";
import { z } from "zod";

const pay = tool(async ({ sum }, { rumo }: GovernedConfig) => ({ sum, by: rumo?.principal.user }), {
  name: "pay",
  schema: z.object({ sum: z.number() }),
});
const echo = tool((text) => text, { name: "echo" });
const tools = govern(await createRumo(), [pay, echo], {
  user: ({ context }) => context.user,
  roles: ({ configurable }) => configurable.roles,
});

await createAgent({ model: "openai:any", tools }).invoke({ messages: "Pay." });
new ToolNode(tools);
