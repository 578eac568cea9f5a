import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, tool } from "ai";
import { createRumo } from "rumo";
import { z } from "zod";

// What you already have: a model, and a tool.
const provider = createOpenAICompatible({
  name: "model",
  baseURL: process.env.MODEL_URL,
  apiKey: process.env.MODEL_KEY,
});
const model = provider(process.env.MODEL);
const transfer = tool({
  description: "Sends money to an account.",
  inputSchema: z.object({ to: z.string(), amount: z.number().positive() }),
  execute: async ({ to, amount }) => {
    console.log(`bank: sent ${amount} to ${to}`);
    return { sent: amount };
  },
});

const policy = `
  permit (principal, action, resource);

  @confirm("treasury")
  permit (principal, action == Action::"transfer", resource)
  when { context.ceil.amount > 10000 };`;
const rumo = await createRumo({ catalog: { policies: [{ text: policy }] } });

const { text } = await generateText({
  model,
  tools: rumo.govern({ transfer }, { user: "ana" }),
  stopWhen: stepCountIs(5),
  prompt: "Pay 99.90 to the printer and 25,000 to the landlord.",
});
console.log(text);

// Later, in any process that governs the same tools:
for (const { runId } of (await rumo.runs({ status: "AWAITING_CONFIRMATION" })).runs) {
  const { confirmation } = await rumo.show(runId);
  console.log("treasury: approving", confirmation.writes[0].input.input);
  await rumo.approve(runId, { fingerprint: confirmation.fingerprint, user: "rui", roles: ["treasury"] });
}
await rumo.close();
