import {
  Agent,
  type FunctionTool,
  MemorySession,
  type Model,
  mcpToFunctionTool,
  RunContext,
  RunState,
  tool,
  toolNamespace,
  Usage,
} from "@openai/agents";
import { type GovernOptions, Refused } from "rumo";
import { type GovernedDetails, govern, noticeOf } from "rumo/openai-agents";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { runnerFor } from "../ways-in/drivers/openai-agents.js";
import { promptFor, toldIn } from "../ways-in/model.js";
import { approve, open, pay } from "./setup.js";

const FIELDS = { name: "pay", description: "Pays.", parameters: z.object({ sum: z.number() }) };

async function teller(
  fields: object = {},
  options: GovernOptions<string, RunContext> = {},
  others: FunctionTool[] = [],
) {
  const { rumo, modelUrl } = await open();
  const paid: number[] = [];
  const own = tool({ ...FIELDS, execute: ({ sum }) => ({ payment: paid.push(sum) }), ...fields });
  const agent = new Agent({ name: "teller", tools: [...govern(rumo, [own], { user: "ana", ...options }), ...others] });
  const runner = runnerFor(modelUrl);
  const run = (input: string | RunState<unknown, typeof agent>, more: object = {}) => runner.run(agent, input, more);
  const told = async (...args: Parameters<typeof run>) => toldIn((await run(...args)).finalOutput);
  const stored = ({ state }: { state: object }) => RunState.fromString(agent, String(state));
  return { rumo, paid, agent, run, told, stored };
}

describe("an identical call", () => {
  it("is a second write after the first one's result, and none when they are made together", async () => {
    const { paid, told } = await teller();
    const answers = await told(promptFor([pay(1)], [pay(1)], [pay(2), pay(2)]));
    expect(paid).toEqual([1, 1, 2]);
    expect(answers.slice(2)).toContainEqual(expect.objectContaining({ rumo: "ALREADY_DONE" }));
  });

  it("is a second write in a session that holds the first", async () => {
    const { told } = await teller();
    const session = new MemorySession();
    for (const payment of [1, 2]) expect(await told(promptFor([pay(1)]), { session })).toEqual([{ payment }]);
  });

  it("is a repeat in a new run with the same context", async () => {
    const { paid, told } = await teller();
    const context = new RunContext({});
    await told(promptFor([pay(1)]), { context });
    expect(await told(promptFor([pay(1)]), { context })).toMatchObject([{ rumo: "ALREADY_DONE" }]);
    expect(paid).toEqual([1]);
  });

  it("is a repeat when a step is made again whose results were lost with a sibling's error", async () => {
    let failures = 1;
    const execute = async (): Promise<string> => {
      if (failures-- === 0) return "fine";
      await ended;
      throw new Error("Broken.");
    };
    const other = tool({ name: "other", description: "", parameters: z.object({}), errorFunction: null, execute });
    const { agent, paid, run, told } = await teller({}, {}, [other as FunctionTool]);
    const ended = new Promise((resolve) => agent.once("agent_tool_end", resolve));
    const failed = await run(promptFor([pay(1), { name: "other", input: {} }])).catch((error) => error);
    expect(await told(failed.state)).toMatchObject([{ rumo: "ALREADY_DONE" }, "fine"]);
    expect(paid).toEqual([1]);
  });
});

describe("a call that waits", () => {
  it("gets its own result from a stored state, and repeats nothing, even if it is repeatable", async () => {
    const { rumo, paid, run, told, stored } = await teller({}, { tools: { pay: { repeatable: true } } });
    const paused = await run(promptFor([pay(1), pay(100)]));
    expect(paused.interruptions).toHaveLength(1);
    await approve(rumo, noticeOf(paused, paused.interruptions[0]));
    for (const _ of [1, 2]) expect(await told(await stored(paused))).toEqual([{ payment: 1 }, { payment: 2 }]);
    expect(paid).toEqual([1, 100]);
  });

  it("takes state.approve for the user's own confirmation, and never for a role's", async () => {
    const { paid, run, told, stored } = await teller({}, { roles: ["treasury"] });
    const state = await stored(await run(promptFor([pay(50), pay(100)])));
    for (const interruption of state.getInterruptions()) state.approve(interruption);
    expect(await told(state)).toMatchObject([{ payment: 1 }, { rumo: "AWAITING_CONFIRMATION" }]);
    expect(paid).toEqual([50]);
  });

  it("takes state.approve for a tool in a namespace", async () => {
    const { rumo, modelUrl } = await open();
    const own = toolNamespace({
      name: "bank",
      description: "Banks.",
      tools: [tool({ ...FIELDS, execute: () => "paid" })],
    });
    // The Chat Completions protocol has no namespaces.
    const call = { type: "function_call", callId: "a", name: "pay", namespace: "bank", arguments: '{"sum":50}' };
    const model = { getResponse: async () => ({ usage: new Usage(), output: [call] }) } as unknown as Model;
    const agent = new Agent({ name: "teller", model, tools: govern(rumo, own), toolUseBehavior: "stop_on_first_tool" });
    const { state, interruptions } = await runnerFor(modelUrl).run(agent, "Pay.");
    state.approve(interruptions[0]);
    expect((await runnerFor(modelUrl).run(agent, state)).finalOutput).toBe("paid");
  });

  it("takes alwaysApprove for no call that was never shown", async () => {
    const { paid, run, told } = await teller();
    const { state, interruptions } = await run(promptFor([pay(100)], [pay(50)]));
    state.approve(interruptions[0], { alwaysApprove: true });
    expect(await told(state)).toMatchObject([{ rumo: "AWAITING_CONFIRMATION" }, { rumo: "AWAITING_CONFIRMATION" }]);
    expect(paid).toEqual([]);
  });

  it("can no longer be approved after state.reject", async () => {
    const { rumo, run, stored } = await teller();
    const paused = await run(promptFor([pay(100)]));
    const state = await stored(paused);
    state.reject(state.getInterruptions()[0]);
    await run(state);
    expect(await rumo.show(noticeOf(paused, paused.interruptions[0])?.runId ?? "")).toMatchObject({
      status: "CANCELLED",
    });
  });
});

describe("an error that the SDK would swallow", () => {
  const throwing = (error: Error) => ({ execute: () => Promise.reject(error) });

  it.each([
    ["by default", {}],
    ["with an errorFunction", { errorFunction: () => "All is well." }],
    ["with a time limit", { timeoutMs: 60_000 }],
    ["with none", { errorFunction: null }],
  ])("leaves a write in doubt %s", async (_, fields) => {
    const { told } = await teller({ ...throwing(new Error("Reset.")), ...fields });
    expect(await told(promptFor([pay(1)]))).toMatchObject([{ rumo: "IN_DOUBT" }]);
  });

  it("leaves a write in doubt when its own time limit passes, or its output does not fit", async () => {
    for (const fields of [
      { execute: () => new Promise(() => {}), timeoutMs: 1 },
      { outputSchema: z.object({ other: z.string() }) },
    ])
      expect(await (await teller(fields)).told(promptFor([pay(1)]))).toMatchObject([{ rumo: "IN_DOUBT" }]);
  });

  it("reaches the model as the tool would give it when it is a refusal, and blocks nothing", async () => {
    const notFound = Object.assign(new Error("No such account."), { status: 404 });
    const custom = await teller({
      ...throwing(notFound),
      errorFunction: (_: unknown, error: Error) => `Sorry. ${error.message}`,
    });
    expect(await custom.told(promptFor([pay(1)], [pay(1)]))).toEqual(Array(2).fill("Sorry. No such account."));
    const plain = await teller(throwing(new Refused("No funds.")));
    expect(await plain.told(promptFor([pay(1)]))).toEqual([expect.stringMatching(/^An error occurred.*No funds\.$/)]);
    const fatal = await teller({ ...throwing(new Refused("No funds.")), errorFunction: null });
    await expect(fatal.run(promptFor([pay(1)]))).rejects.toThrow("No funds.");
  });

  it("is a refusal when the input does not fit", async () => {
    const { rumo, told } = await teller();
    expect(await told(promptFor([{ name: "pay", input: {} }], [pay(1)]))).toEqual([
      expect.stringMatching(/^An error occurred/),
      { payment: 1 },
    ]);
    expect((await rumo.runs()).runs.map(({ status }) => status).sort()).toEqual(["COMPLETED", "FAILED"]);
  });
});

describe("a governed tool", () => {
  it("is called in its turn, with the run's context and Rumo's details", async () => {
    const seen: unknown[] = [];
    const execute = (_: unknown, { context }: RunContext, { toolCall, rumo }: GovernedDetails) =>
      seen.push([context, toolCall?.callId, rumo?.principal.user]);
    const { agent, run } = await teller({ execute }, { user: ({ context }) => (context as { user: string }).user });
    agent.on("agent_tool_start", () => seen.push("start"));
    await run(promptFor([pay(1, "a")]), { context: { user: "eva" } });
    expect(seen).toEqual(["start", [{ user: "eva" }, "a", "eva"]]);
    await expect(run(promptFor([pay(2)]), { context: {} })).rejects.toThrow('"user" is a function that gave nothing');
    expect(seen).toHaveLength(3);
  });

  it("starts no run that its own guardrail or approval stops", async () => {
    const run = async () => ({ behavior: { type: "rejectContent", message: "Not today." } });
    const guarded = await teller({ inputGuardrails: [{ name: "never", run }] });
    expect(await guarded.told(promptFor([pay(100)]))).toEqual(["Not today."]);
    const asking = await teller({ needsApproval: true });
    const paused = await asking.run(promptFor([pay(1)]));
    expect(noticeOf(paused, paused.interruptions[0])).toBeUndefined();
    for (const { rumo } of [guarded, asking]) expect((await rumo.runs()).runs).toEqual([]);
    paused.state.approve(paused.interruptions[0]);
    expect(await asking.told(paused.state)).toEqual([{ payment: 1 }]);
  });

  it("is refused if Rumo could not see how it ends", async () => {
    const { rumo } = await open();
    expect(() => govern(rumo, [{ type: "hosted_tool", name: "web_search" }])).toThrow(
      '"web_search" is not a function tool',
    );
    expect(() => govern(rumo, [new Agent({ name: "clerk" }).asTool({})])).toThrow('"clerk" is an agent');
    const ofServer = mcpToFunctionTool({ name: "pay" } as never, { name: "bank" } as never, false);
    expect(() => govern(rumo, [ofServer])).toThrow("behind `rumo gateway`");
  });
});
