import { Agent, type RunContext, run, tool } from "@openai/agents";
import { createRumo } from "rumo";
import { type GovernedDetails, govern, noticeOf } from "rumo/openai-agents";
import { z } from "zod";

interface Chat {
  user: string;
}

const rumo = await createRumo();
const pay = tool({
  name: "pay",
  description: "Pays.",
  parameters: z.object({ sum: z.number() }),
  execute: async ({ sum }, _?: RunContext<Chat>, details?: GovernedDetails) => ({
    sum,
    by: details?.rumo?.principal.user,
  }),
});
const echo = tool({ name: "echo", description: "", parameters: z.object({}), execute: () => "" });

new Agent({ name: "plain", tools: govern(rumo, [echo], { user: "ana" }) });
govern(rumo, [echo], { user: ({ context }) => context.user });
const agent = new Agent<Chat>({
  name: "teller",
  tools: govern<Chat>(rumo, [pay, echo], { user: ({ context }) => context.user }),
});
const result = await run(agent, "Pay.", { context: { user: "ana" } });
for (const interruption of result.interruptions) {
  const notice = noticeOf(result, interruption);
  if (notice) await rumo.wait(notice.runId);
}
// @ts-expect-error The context keeps its type.
govern<Chat>(rumo, [pay], { user: ({ context }) => context.name });
