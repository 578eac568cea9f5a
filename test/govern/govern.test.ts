import { generateText, stepCountIs, type Tool, tool } from "ai";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { type GovernOptions, Refused, type Rumo, type Run, type ToolNotice } from "../../src/index.js";
import { startScriptedModel } from "../support/scripted-model.js";
import { ALLOW_ALL, from, open, permits, releasing, step } from "../validate/support.js";

const TREASURY = {
  policies: [
    ...ALLOW_ALL,
    {
      text: '@confirm("treasury") permit (principal, action == Action::"transfer", resource) when { context.ceil.amount > 10000 };',
    },
  ],
};

interface Bank {
  sent: number[];
  tools: { transfer: Tool };
  call(amount: number, toolCallId: string): Promise<ToolNotice>;
}

function bank(rumo: Rumo, options: GovernOptions<"transfer"> = {}, after: () => void = () => {}): Bank {
  const sent: number[] = [];
  const transfer = tool({
    inputSchema: z.object({ amount: z.number() }),
    async execute({ amount }) {
      sent.push(amount);
      after();
      return { sent: amount };
    },
    toModelOutput: ({ output }) => ({ type: "text", value: `sent ${output.sent.toFixed(2)}` }),
  });
  const tools = rumo.govern({ transfer }, { user: "ana", ...options });
  return {
    sent,
    tools,
    call: async (amount, toolCallId) =>
      (await tools.transfer.execute?.({ amount }, { toolCallId, messages: [] })) as ToolNotice,
  };
}

function approve(rumo: Rumo, { runId = "", fingerprint = "" }: ToolNotice): Promise<Run> {
  return rumo.approve(runId, { fingerprint, user: "rui", roles: ["treasury"] });
}

describe("governed tools", () => {
  it.each(["openAiCompatible", "anthropic"] as const)("work in the SDK's own loop, over %s", async (provider) => {
    const calls = [99.9, 10000, 10000.01].map((amount) => ({ name: "transfer", input: { amount } }));
    const model = await startScriptedModel([{ toolCalls: calls }, { toolCalls: calls.slice(2) }, "It needs approval."]);
    onTestFinished(model.close);
    const rumo = await open(TREASURY);
    const { tools, sent } = bank(rumo);
    const { text } = await generateText({
      model: model[provider](),
      tools,
      prompt: "Pay.",
      stopWhen: stepCountIs(5),
      maxRetries: 0,
    });
    expect([text, sent.toSorted()]).toEqual(["It needs approval.", [10000, 99.9]]);
    expect(model.requests[1]?.body).toMatch(/sent 99\.90.*role treasury must approve/);
    expect((await rumo.runs({ status: "AWAITING_CONFIRMATION" })).runs).toHaveLength(1);
  });

  it("are writes unless declared, and need no catalog", async () => {
    expect((await bank(await open(undefined)).call(1, "a")).rumo).toBe("AWAITING_CONFIRMATION");
    const reader = bank(await open(undefined), { tools: { transfer: { effect: "read" } } });
    expect([await reader.call(1, "a"), await reader.call(2, "a")]).toEqual([{ sent: 1 }, { sent: 2 }]);
  });

  it("never answer for one another when a read fails", async () => {
    const called: string[] = [];
    const inputSchema = z.object({ id: z.number() });
    const getOrder = tool({ inputSchema, execute: (): Promise<number> => Promise.reject(new Error("No such order")) });
    const getCustomer = tool({ inputSchema, execute: async () => called.push("getCustomer") });
    const tools = (await open(undefined)).govern(
      { getOrder, getCustomer },
      { tools: { getOrder: { effect: "read" }, getCustomer: { effect: "read" } } },
    );
    await expect(tools.getOrder.execute?.({ id: 1 }, { toolCallId: "a", messages: [] })).rejects.toThrow(
      "No such order",
    );
    expect(called).toEqual([]);
  });

  it("are denied by policy, also where a fraction leaves a rule undecided", async () => {
    const policies = [
      ...ALLOW_ALL,
      { text: "forbid (principal, action, resource) when { context.input.amount > 5 };" },
    ];
    const { call, sent } = bank(await open({ policies }));
    expect([(await call(6, "a")).rumo, (await call(5.5, "b")).rumo, await call(5, "c"), sent]).toEqual([
      "DENIED",
      "DENIED",
      { sent: 5 },
      [5],
    ]);
  });

  it("write once whatever the call id, and once more in another scope", async () => {
    const rumo = await open(TREASURY);
    const { call, sent } = bank(rumo);
    const repeated = { rumo: "ALREADY_DONE", result: { sent: 1 } };
    expect(await Promise.all([call(1, "a"), call(1, "a")])).toMatchObject([{ sent: 1 }, repeated]);
    expect([await call(2, "a"), await call(1, "a"), await call(1, "b")]).toMatchObject([
      { sent: 2 },
      repeated,
      repeated,
    ]);
    expect([await bank(rumo, { scope: "another chat" }).call(2, "a"), sent]).toEqual([{ sent: 2 }, [1, 2]]);
  });

  it("join retries to the call that waits", async () => {
    const rumo = await open(TREASURY);
    const { call, sent } = bank(rumo);
    const [first, second] = await Promise.all([call(20000, "a"), call(20000, "b")]);
    expect(second.runId).toBe(first.runId);
    await approve(rumo, first);
    expect(await call(20000, "c")).toMatchObject({ rumo: "ALREADY_DONE", result: { sent: 20000 } });
    expect(sent).toEqual([20000]);
  });

  it("do not send again what is in doubt", async () => {
    const rumo = await open(TREASURY);
    const { call, sent } = bank(rumo, {}, () => {
      throw new Error("socket hang up");
    });
    const first = await call(1, "a");
    expect([first.rumo, await call(1, "b")]).toEqual(["IN_DOUBT", first]);
    await rumo.settle(first.runId ?? "", { user: "ana", decision: "applied", reason: "It is on the statement." });
    expect([(await call(1, "c")).rumo, sent]).toEqual(["ALREADY_DONE", [1]]);
  });

  it("throw what the tool refused", async () => {
    const { call } = bank(await open(TREASURY), {}, () => {
      throw new Refused("No funds.");
    });
    await expect(call(1, "a")).rejects.toThrow("No funds.");
  });

  it.each([
    [{ user: "rui", roles: ["treasury"] }, undefined, [20000]],
    [false, "REJECTED", []],
    [undefined, "AWAITING_CONFIRMATION", []],
    [true, "AWAITING_CONFIRMATION", []],
  ])("ask onConfirm, which answers %o", async (answer, notice, expected) => {
    const rumo = await open(TREASURY, { onError: () => {} });
    const { call, sent } = bank(rumo, { roles: ["treasury"], onConfirm: () => answer });
    expect([(await call(20000, "a")).rumo, sent]).toEqual([notice, expected]);
  });

  it("call the function of the request that asked", async () => {
    const rumo = await open(TREASURY);
    const asker = bank(rumo);
    const waiting = await asker.call(20000, "a");
    const later = bank(rumo, { user: "bia" });
    await approve(rumo, waiting);
    expect([asker.sent, later.sent]).toEqual([[20000], []]);
  });

  it("refuse what they cannot govern, and cannot be reached by a plan", async () => {
    const rumo = await open(TREASURY);
    await bank(rumo).call(1, "a");
    expect(() => rumo.govern({ ask: tool({ inputSchema: z.object({}) }) })).toThrow(/no execute function/);
    expect(() => bank(rumo, { tools: { transfer: { effect: "read" } } })).toThrow(/already governed/);
    expect(() => bank(rumo, { tools: { transfer: { efect: "read" } as object } })).toThrow(/Did you mean "effect"/);
    await expect(
      rumo.runPlan({ steps: [{ capabilityId: "transfer", input: { input: { amount: 1 } } }] }),
    ).rejects.toThrow(/not in the catalog/);
  });
});

it("gives an AI SDK agent the planning tools", async () => {
  const { catalog, calls } = permits({ policies: [] });
  const plan = { steps: releasing("a") };
  const model = await startScriptedModel([
    { toolCalls: [{ name: "rumo_run", input: { plan, yes: true } }] },
    { toolCalls: [{ name: "rumo_run", input: { plan } }] },
    "Please approve.",
  ]);
  onTestFinished(model.close);
  const tools = (await open(catalog)).planningTools({ user: "ana" });
  const { steps } = await generateText({
    model: model.openAiCompatible(),
    tools,
    prompt: "Release.",
    stopWhen: stepCountIs(5),
  });
  expect(steps[0]?.toolResults).toEqual([]);
  expect(steps[1]?.toolResults[0]?.output).toMatchObject({
    status: "AWAITING_CONFIRMATION",
    confirmation: { writes: [{ untrusted: true }] },
  });
  expect(calls).toEqual(["get a", "decide a"]);
});

it("keeps from an agent a sensitive value that its plan passes on under another name", async () => {
  const capabilities = [{ id: "echo", requires: ["value"], provides: ["echoed"], run: { expr: "facts.value" } }];
  const { catalog, behave } = permits({ capabilities, policies: [], facts: [{ id: "permit", sensitive: true }] });
  behave.set("get", () => ({ pin: "SECRET" }));
  const steps = [
    step("g", "get", { permitId: "a" }),
    step("e", "echo", { value: from("g", "permit.pin") }),
    step("w", "revoke", { permitId: from("e") }),
  ];
  const answer = await (await open(catalog))
    .planningTools()
    .rumo_run?.execute?.({ plan: { steps } }, { toolCallId: "a", messages: [] });
  expect(answer.status).toBe("AWAITING_CONFIRMATION");
  expect(JSON.stringify(answer)).not.toContain("SECRET");
});
