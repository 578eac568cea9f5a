import { createRequire } from "node:module";
import { join } from "node:path";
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
import { type GovernOptions, Refused, type ToolNotice } from "rumo";
import { type GovernedDetails, govern, noticeOf } from "rumo/openai-agents";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { tempProject } from "../support/cli.js";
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

  it("is a second write in a session, with a new agent for each turn", async () => {
    const { rumo, modelUrl } = await open();
    const session = new MemorySession();
    let payment = 0;
    for (const expected of [1, 2, 3]) {
      const tools = govern(rumo, [tool({ ...FIELDS, execute: () => ({ payment: ++payment }) })]);
      const result = await runnerFor(modelUrl).run(new Agent({ name: "teller", tools }), promptFor([pay(1)]), {
        session,
      });
      expect(toldIn(result.finalOutput)).toEqual([{ payment: expected }]);
    }
  });

  it("is a second write after a pause, but not in the step that was paused", async () => {
    const { rumo, paid, run, told, stored } = await teller();
    const paused = await run(promptFor([pay(1), pay(100)], [pay(1)]));
    await approve(rumo, noticeOf(paused, paused.interruptions[0]));
    expect(await told(await stored(paused))).toEqual([1, 2, 3].map((payment) => ({ payment })));
    expect(paid).toEqual([1, 100, 1]);

    const asking = await teller({ needsApproval: true });
    let result = await asking.run(promptFor([pay(1), pay(1)]));
    for (const _ of [1, 2]) {
      result.state.approve(result.interruptions[0]);
      result = await asking.run(await asking.stored(result));
    }
    expect(asking.paid).toEqual([1]);
  });

  it("is a second write for a program that calls invoke with repeatOf", async () => {
    const { agent, paid } = await teller();
    const invoke = (details?: object) =>
      (agent.tools[0] as FunctionTool).invoke(new RunContext(), '{"sum":1}', details);
    await invoke();
    const { message, runId: repeatOf } = (await invoke()) as ToolNotice;
    expect(message).toContain("`repeatOf`");
    await invoke({ repeatOf });
    expect(paid).toEqual([1, 1]);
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

  it("stays an interruption while it is approved and waits for a pause", async () => {
    const { rumo, run, told, stored } = await teller();
    const waiting = await run(promptFor([pay(100)]));
    await rumo.pause({ reason: "An incident", roles: ["admin"] });
    await approve(rumo, noticeOf(waiting, waiting.interruptions[0]));
    const paused = await run(await stored(waiting));
    expect(paused.interruptions).toHaveLength(1);
    await rumo.unpause({ roles: ["admin"] });
    expect(await told(await stored(paused))).toEqual([{ payment: 1 }]);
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

  it.each([
    { isStored: true, stream: false },
    { isStored: true, stream: true },
    { isStored: false, stream: false },
  ])("leaves a state that can be read while others of its step wait: %o", async ({ isStored, stream }) => {
    const { rumo, paid, run, stored } = await teller();
    let result = await run(promptFor([pay(100), pay(200), pay(300)]));
    const [first, second, third] = result.interruptions.map((interruption) => noticeOf(result, interruption));
    const answers = [
      () => approve(rumo, second),
      () => rumo.reject(String(first?.runId), { user: "ana" }),
      () => approve(rumo, third),
    ];
    // The scripted model does not stream, and only the last answer leads to it.
    for (const answer of answers) {
      const restored = await stored(result);
      await answer();
      result = await run(isStored ? restored : result.state, { stream: stream && answer !== answers.at(-1) });
      await (result as { completed?: Promise<void> }).completed;
    }
    expect(toldIn(result.finalOutput)).toMatchObject([{ payment: 1 }, { rumo: "REJECTED" }, { payment: 2 }]);
    expect(paid).toEqual([200, 300]);
  });

  it.each([true, false])(
    "gives its result after state.reject, if it was carried out (stored: %s)",
    async (isStored) => {
      const { rumo, run, told, stored } = await teller();
      const paused = await run(promptFor([pay(100)]));
      await approve(rumo, noticeOf(paused, paused.interruptions[0]));
      paused.state.reject(paused.interruptions[0], { alwaysReject: isStored });
      expect(await told(isStored ? await stored(paused) : paused.state)).toEqual([{ payment: 1 }]);
    },
  );

  it.each([
    ["Rumo", {}, 50],
    ["its own needsApproval", { needsApproval: true }, 1],
  ])("for %s is resumed for its requester alone", async (_, fields, sum) => {
    const user = ({ context }: RunContext) => (context as { user?: string }).user;
    const { agent, paid, run, told, stored } = await teller(fields, { user });
    const paused = await run(promptFor([pay(sum)]), { context: { user: "ana" } });
    paused.state.approve(paused.interruptions[0]);
    for (const contextStrategy of ["merge", "replace"] as const)
      for (const context of [{ user: "rui" }, {}]) {
        const state = await RunState.fromStringWithContext(agent, String(paused.state), new RunContext(context), {
          contextStrategy,
        });
        state.approve(state.getInterruptions()[0]);
        await expect(run(state)).rejects.toThrow('This call was made for "ana"');
      }
    expect(paid).toEqual([]);
    expect(await told(await stored(paused))).toEqual([{ payment: 1 }]);
  });

  it("keeps its pause in a context that replaces the saved one", async () => {
    const { rumo, agent, paid, run, told } = await teller({}, { tools: { pay: { repeatable: true } } });
    const paused = await run(promptFor([pay(100), pay(200), pay(300), pay(50)]));
    const notices = paused.interruptions.map((interruption) => noticeOf(paused, interruption));
    for (const notice of notices.slice(0, 2)) await approve(rumo, notice);
    const state = await RunState.fromStringWithContext(agent, String(paused.state), new RunContext(), {
      contextStrategy: "replace",
    });
    const [, sent, waiting, own] = state.getInterruptions();
    state.reject(sent);
    state.reject(waiting);
    state.approve(own);
    expect(await told(state)).toEqual([
      { payment: 1 },
      { payment: 2 },
      "Tool execution was not approved.",
      { payment: 3 },
    ]);
    expect(paid).toEqual([100, 200, 50]);
    expect(await rumo.show(notices[2]?.runId ?? "")).toMatchObject({ status: "CANCELLED" });
  });

  it("gets its result again from a saved state, in the context of a run that has gone on", async () => {
    const { rumo, agent, paid, run, told } = await teller({}, { tools: { pay: { repeatable: true } } });
    const paused = await run(promptFor([pay(100)]));
    const saved = String(paused.state);
    await approve(rumo, noticeOf(paused, paused.interruptions[0]));
    await run(paused.state);
    expect(await told(await RunState.fromStringWithContext(agent, saved, paused.runContext))).toEqual([{ payment: 1 }]);
    expect(paid).toEqual([100]);
  });

  it.each(["approve", "reject", undefined] as const)(
    "stops a run whose state has lost its pause (answer: %s)",
    async (answer) => {
      const { rumo, agent, run } = await teller({}, { tools: { pay: { repeatable: true } } });
      const paused = await run(promptFor([pay(100)]));
      await approve(rumo, noticeOf(paused, paused.interruptions[0]));
      const saved = paused.state.toJSON();
      saved.context.approvals = {};
      const state = await RunState.fromString(agent, JSON.stringify(saved));
      if (answer !== undefined) state[answer](state.getInterruptions()[0]);
      await expect(run(state)).rejects.toMatchObject({ code: "PAUSE_NOT_FOUND" });
      expect((await rumo.runs()).runs).toHaveLength(1);
    },
  );

  it.each(["merge", "replace"] as const)(
    "gets its result inside an agent that is used as a tool (%s)",
    async (contextStrategy) => {
      const { rumo, modelUrl } = await open();
      const paid: number[] = [];
      const own = tool({ ...FIELDS, execute: ({ sum }) => ({ payment: paid.push(sum) }) });
      const clerk = new Agent({ name: "clerk", tools: govern(rumo, [own], { tools: { pay: { repeatable: true } } }) });
      const runner = runnerFor(modelUrl);
      const tools = [clerk.asTool({ runConfig: runner.config, resumeState: { contextStrategy } })];
      const agent = new Agent({ name: "teller", tools });
      const paused = await runner.run(agent, promptFor([{ name: "clerk", input: { input: promptFor([pay(100)]) } }]));
      await approve(rumo, noticeOf(paused, paused.interruptions[0]));
      const state = await RunState.fromStringWithContext(agent, String(paused.state), new RunContext(), {
        contextStrategy: "replace",
      });
      expect(toldIn((await runner.run(agent, state)).finalOutput)).toEqual([['{"payment":1}']]);
      expect(paid).toEqual([100]);
    },
  );

  it("can no longer be approved after state.reject", async () => {
    const { rumo, run, stored } = await teller();
    const paused = await run(promptFor([pay(100)]));
    const state = await stored(paused);
    state.reject(state.getInterruptions()[0]);
    expect(toldIn((await run(state)).finalOutput)).toEqual(["Tool execution was not approved."]);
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
});

describe("a call's arguments", () => {
  const parameters = z.object({ sum: z.number().overwrite((sum) => sum * 10) });
  const paying = (sum: number): string => promptFor([{ name: "pay", input: { sum } }]);

  it("are judged as the tool gets them, and transformed once, also by a process that never saw them", async () => {
    const db = join(tempProject(), "rumo.db");
    const given: unknown[] = [];
    const start = async () => {
      const { rumo, modelUrl } = await open({ db });
      const tools = govern(rumo, [tool({ ...FIELDS, parameters, execute: (input) => given.push(input) })]);
      return { rumo, agent: new Agent({ name: "teller", tools }), runner: runnerFor(modelUrl) };
    };
    const first = await start();
    const paused = await first.runner.run(first.agent, paying(10));
    await first.rumo.close();
    const { rumo, agent, runner } = await start();
    await approve(rumo, noticeOf(paused, paused.interruptions[0]));
    const result = await runner.run(agent, await RunState.fromString(agent, String(paused.state)));
    expect(toldIn(result.finalOutput)).toEqual(["1"]);
    expect(given).toEqual([{ sum: 100 }]);
  });

  it("reach the tool's own needsApproval parsed, and show a second write to be deliberate", async () => {
    const asked: unknown[] = [];
    const { paid, told } = await teller({
      parameters,
      needsApproval: async (_: unknown, input: unknown) => asked.push(input) < 0,
    });
    const call = { name: "pay", input: { sum: 2 } };
    await told(promptFor([call], [call]));
    expect(paid).toEqual([20, 20]);
    expect(asked).toEqual([{ sum: 20 }, { sum: 20 }]);
  });

  it("call nothing if they change behind an invoke of the program's own", async () => {
    const { rumo, modelUrl } = await open();
    const paid: number[] = [];
    const own = tool({ ...FIELDS, parameters, execute: ({ sum }) => paid.push(sum) });
    const wrapped: typeof own = { ...own, invoke: (...args) => own.invoke(...args) };
    const agent = new Agent({ name: "teller", tools: govern(rumo, [wrapped]) });
    const result = await runnerFor(modelUrl).run(agent, paying(10));
    expect(toldIn(result.finalOutput)).toEqual([expect.stringContaining("policy judged another")]);
    expect(paid).toEqual([]);
  });

  it("start no run if they do not fit", async () => {
    const { rumo, told } = await teller();
    expect(await told(promptFor([{ name: "pay", input: {} }], [pay(1)]))).toEqual([
      expect.stringMatching(/^An error occurred/),
      { payment: 1 },
    ]);
    expect((await rumo.runs()).runs).toHaveLength(1);
  });

  it.each(["{oops", "[]", "null"])("get the model an error, and no pause, if they are %s", async (text) => {
    const { rumo, modelUrl } = await open();
    const call = { type: "function_call", callId: "a", name: "pay", arguments: text };
    const model = { getResponse: async () => ({ usage: new Usage(), output: [call] }) } as unknown as Model;
    const tools = govern(rumo, [tool({ ...FIELDS, execute: () => "paid" })]);
    const agent = new Agent({ name: "teller", model, tools, toolUseBehavior: "stop_on_first_tool" });
    expect((await runnerFor(modelUrl).run(agent, "Pay.")).finalOutput).toMatch(/^An error occurred/);
  });

  it("are judged as parsed, and pause, with the CommonJS copy of the SDK", async () => {
    const sdk: typeof import("@openai/agents") = createRequire(import.meta.url)("@openai/agents");
    const { rumo, modelUrl: baseURL } = await open();
    const tools = govern(rumo, [sdk.tool({ ...FIELDS, parameters, execute: ({ sum }) => sum })]);
    const modelProvider = new sdk.OpenAIProvider({ baseURL, apiKey: "scripted", useResponses: false });
    const runner = new sdk.Runner({ modelProvider, model: "scripted", tracingDisabled: true });
    const agent = new sdk.Agent({ name: "teller", tools });
    const paused = await runner.run(agent, paying(10));
    await approve(rumo, noticeOf(paused, paused.interruptions[0]));
    expect(toldIn((await runner.run(agent, paused.state)).finalOutput)).toEqual(["100"]);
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
