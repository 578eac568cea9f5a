import { Agent, OpenAIProvider, Runner, RunState, tool } from "@openai/agents";
import { createRumo } from "rumo";
import { govern, noticeOf } from "rumo/openai-agents";
import { bankTools } from "../bank.js";
import { toldIn, transferPrompt } from "../model.js";
import type { Reply, Start } from "../way-in.js";

interface Chat {
  user: string;
  id: string;
}

export function runnerFor(baseURL: string): Runner {
  const modelProvider = new OpenAIProvider({ baseURL, apiKey: "scripted", useResponses: false });
  return new Runner({ modelProvider, model: "scripted", tracingDisabled: true });
}

export const start: Start = async ({ catalog, bankUrl, modelUrl }) => {
  const rumo = await createRumo({ catalog });
  const own = bankTools(bankUrl).map(({ schema, ...fields }) => tool({ ...fields, parameters: schema }));
  const tools = govern<Chat>(rumo, own, { user: ({ context }) => context.user, scope: ({ context }) => context.id });
  const agent = new Agent<Chat>({ name: "teller", tools });
  const talk = async (input: string | RunState<Chat, typeof agent>, context?: Chat): Promise<Reply> => {
    const result = await runnerFor(modelUrl).run(agent, input, { context });
    const [interruption] = result.interruptions;
    const told = interruption ? { ...noticeOf(result, interruption) } : toldIn(result.finalOutput)[0];
    return { told, saved: result.state.toString() };
  };
  return {
    transfer: (input, id) => talk(transferPrompt(input), { user: "ana", id }),
    resume: async (saved) => talk(await RunState.fromString(agent, saved)),
    close: rumo.close,
  };
};
