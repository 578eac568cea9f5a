import type { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type * as Sdk from "ai";
import { awaitsApproval, catchUp, createRumo } from "rumo";
import { bankTools, SETTINGS } from "./bank.js";
import { toldIn, transferPrompt } from "./model.js";
import type { Reply, Start } from "./way-in.js";

/** The same program for either version of the SDK. */
export function aiSdkAgent(sdk: typeof Sdk, provider: typeof createOpenAICompatible): Start {
  return async ({ catalog, bankUrl, modelUrl }) => {
    const rumo = await createRumo({ catalog });
    const model = provider({ name: "scripted", baseURL: modelUrl })("scripted");
    const own = Object.fromEntries(
      bankTools(bankUrl).map(({ name, description, schema, execute }) => [
        name,
        sdk.tool({ description, inputSchema: schema, execute }),
      ]),
    );
    const talk = async (scope: string, earlier: Sdk.ModelMessage[]): Promise<Reply> => {
      const tools = rumo.govern(own, { user: "ana", scope, tools: { transfer: SETTINGS } });
      const messages = await catchUp(tools, earlier);
      const result = await sdk.generateText({ model, tools, messages, stopWhen: [sdk.stepCountIs(5), awaitsApproval] });
      const told = result.text === "" ? (result.toolResults[0].output as Reply["told"]) : toldIn(result.text)[0];
      return { told, saved: JSON.stringify([scope, [...messages, ...result.response.messages]]) };
    };
    return {
      transfer: (input, scope) => talk(scope, [{ role: "user", content: transferPrompt(input) }]),
      resume: (saved) => talk(...(JSON.parse(saved) as Parameters<typeof talk>)),
      close: rumo.close,
    };
  };
}
