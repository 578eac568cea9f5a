import { join } from "node:path";
import { generateText, stepCountIs, type Tool, type ToolExecutionOptions, tool } from "ai";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import type { GovernOptions, Rumo, Run, ToolNotice } from "../../src/index.js";
import { tempProject } from "../support/cli.js";
import { type Script, startScriptedModel } from "../support/scripted-model.js";
import { ALLOW_ALL, open } from "../validate/support.js";

const ALLOWED = { policies: ALLOW_ALL };

function payTool(execute: (input: unknown) => unknown): { pay: Tool } {
  return { pay: tool({ inputSchema: z.looseObject({}), execute: async (input) => execute(input) }) };
}

async function call(
  governed: Tool | undefined,
  toolCallId: string,
  more: Partial<ToolExecutionOptions> = {},
  input: object = { sum: 1 },
): Promise<ToolNotice & Pick<Run, "status"> & { note?: string }> {
  return governed?.execute?.(input, { toolCallId, messages: [], ...more });
}

async function loop(script: Script, tools: Record<string, Tool>): Promise<unknown[]> {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  const settings = { prompt: "Pay.", stopWhen: stepCountIs(9), maxRetries: 0 };
  const { steps } = await generateText({ model: model.openAiCompatible(), tools, ...settings });
  return steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output.rumo ?? output));
}

function paying(id: string, input: object = { sum: 1 }): { toolCalls: { id: string; name: string; input: object }[] } {
  return { toolCalls: [{ id, name: "pay", input }] };
}

describe("a governed write is not repeated", () => {
  it("after a loop that was aborted while it ran", async () => {
    const abort = new AbortController();
    const send = vi.fn(() => abort.abort());
    const { pay } = (await open(ALLOWED)).govern(payTool(send));
    await call(pay, "a", { abortSignal: abort.signal });
    expect((await call(pay, "b")).rumo).toBe("ALREADY_DONE");
    expect(send).toHaveBeenCalledTimes(1);
  });

  it("when a conversation's turn is made again", async () => {
    const rumo = await open(ALLOWED);
    const send = vi.fn(() => "sent");
    const tools = (scope: string): Record<string, Tool> => rumo.govern(payTool(send), { scope });
    await expect(loop([paying("a"), { http: { status: 500 } }], tools("chat"))).rejects.toThrow();
    expect(await loop([paying("b"), "Done."], tools("chat"))).toEqual(["ALREADY_DONE"]);
    expect(send).toHaveBeenCalledTimes(1);
    expect(await loop([paying("c"), paying("d"), "Done."], tools("another"))).toEqual(["sent", "sent"]);
  });

  it("with its input reworded while it is in doubt", async () => {
    const rumo = await open(ALLOWED);
    const send = vi.fn(() => "sent").mockRejectedValueOnce(new Error("socket hang up"));
    const reworded = { sum: 1, memo: "again" };
    const script: Script = async (_request, index) => {
      if (index === 3) {
        const [{ runId = "" } = {}] = (await rumo.runs({ status: "REQUIRES_REVIEW" })).runs;
        await rumo.settle(runId, { decision: "applied", reason: "It is on the statement." });
      }
      return index > 3 ? "Done." : paying(`call${index}`, index % 2 === 0 ? { sum: 1 } : reworded);
    };
    expect(await loop(script, rumo.govern(payTool(send)))).toEqual(["IN_DOUBT", "BLOCKED", "IN_DOUBT", "sent"]);
    expect(send).toHaveBeenCalledTimes(2);
  });

  it("nor asked about twice, when it is called twice at once", async () => {
    const send = vi.fn(() => "sent");
    const onConfirm = vi.fn(async () => true);
    const { pay } = (await open(undefined)).govern(payTool(send), { onConfirm });
    expect(await Promise.all([call(pay, "a"), call(pay, "b")])).toMatchObject(["sent", { rumo: "ALREADY_DONE" }]);
    expect([send.mock.calls.length, onConfirm.mock.calls.length]).toEqual([1, 1]);
  });
});

describe("the function that is called", () => {
  const as = (rumo: Rumo, name: string, options: GovernOptions<"pay"> = {}): Tool =>
    rumo.govern(
      payTool(() => name),
      options,
    ).pay;
  const approve = (rumo: Rumo, { runId = "", fingerprint = "" }: ToolNotice): Promise<Run> =>
    rumo.approve(runId, { fingerprint, user: "ana" });

  it("is each request's own, for identical reads at once", async () => {
    const rumo = await open(undefined);
    const reads = ["x", "y"].map((name) => call(as(rumo, name, { tools: { pay: { effect: "read" } } }), name));
    expect(await Promise.all(reads)).toEqual(["x", "y"]);
  });

  it("is the first asker's, and not a retry's", async () => {
    const rumo = await open(undefined);
    const waiting = await call(as(rumo, "first", { user: "ana" }), "a");
    const retry = as(rumo, "retry", { user: "ana" });
    await call(retry, "b");
    await approve(rumo, waiting);
    expect((await call(retry, "c")).result).toBe("first");
  });

  it("is never another user's after a restart", async () => {
    const db = join(tempProject(), "rumo.db");
    const first = await open(undefined, { db });
    const waiting = await call(as(first, "ana's", { user: "ana" }), "a");
    await first.close();
    const second = await open(undefined, { db });
    as(second, "bia's", { user: "bia" });
    const { runId, status } = await approve(second, waiting);
    expect([status, await second.recover()]).toEqual(["RUNNING", { resumed: 0 }]);
    as(second, "anyone's");
    as(second, "bia's", { user: "bia" });
    expect(JSON.stringify((await second.wait(runId)).outputs)).toContain("anyone's");
  });

  it("has its tool as `this`, and may return methods", async () => {
    const pay = {
      inputSchema: z.object({}),
      description: "mine",
      async execute() {
        return { by: this.description, refund() {} };
      },
    };
    expect(await call((await open(ALLOWED)).govern({ pay }).pay as Tool, "a")).toEqual({ by: "mine" });
  });
});

it("does not let a misspelt option or action pass in silence", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const rule = { text: 'forbid (principal, action == Action::"pya", resource);' };
  const rumo = await open({ policies: [...ALLOW_ALL, rule] });
  const tools = payTool(() => "sent");
  expect(() => rumo.govern(tools, { role: "intern" } as object)).toThrow(/Did you mean "roles"/);
  const { pay } = rumo.govern(tools);
  await Promise.all([call(pay, "a"), call(pay, "b")]);
  expect(warn.mock.calls).toMatchObject([[expect.stringMatching(/"pya".*Did you mean "pay"/), {}]]);
});

describe("an agent that asks to run the same thing again", () => {
  const byGoal = { goal: "pay", input: { sum: 1 } };
  const byPlan = { plan: { steps: [{ capabilityId: "send", input: { sum: 1 } }] } };
  const catalogOf = (run: () => unknown): object => ({
    capabilities: [{ id: "send", requires: ["sum"], provides: ["sent"], run }],
    goals: [{ id: "pay", inputs: ["sum"], achieve: ["sent"] }],
  });

  it.each([byGoal, byPlan])("joins the run that waits, until it names the ending (%#)", async (request) => {
    const send = vi.fn(() => true);
    const rumo = await open(catalogOf(send));
    const { rumo_run, rumo_repeat } = rumo.planningTools();
    const { runId = "" } = await call(rumo_run, "a", {}, request);
    expect(await call(rumo_run, "b", {}, request)).toMatchObject({ runId, note: expect.stringMatching(/identical/) });
    await rumo.approve(runId, { fingerprint: (await rumo.show(runId)).confirmation?.fingerprint ?? "" });
    expect(await call(rumo_run, "c", {}, request)).toMatchObject({ runId, note: expect.stringMatching(/rumo_repeat/) });
    const next = await call(rumo_repeat, "d", {}, { runId });
    expect(await call(rumo_run, "e", {}, { ...request, repeatOf: runId })).toMatchObject({ runId: next.runId });
    const keyed = await call(rumo_run, "e", {}, { ...request, key: "on purpose" });
    expect([new Set([runId, next.runId, keyed.runId]).size, send.mock.calls.length]).toEqual([3, 1]);
  });

  it("is told that the user corrected it, and cannot repeat what was corrected away", async () => {
    const rumo = await open(catalogOf(() => true));
    const { rumo_run, rumo_repeat } = rumo.planningTools();
    const { runId = "" } = await call(rumo_run, "a", {}, byGoal);
    const { confirmation } = await rumo.signal(runId, "USER_CORRECTION", { input: { sum: 2 } });
    await rumo.approve(runId, { fingerprint: confirmation?.fingerprint ?? "" });
    expect(await call(rumo_run, "b", {}, byGoal)).toMatchObject({ runId, corrected: { inputs: ["sum"] } });
    expect(await call(rumo_repeat, "c", {}, { runId })).toMatchObject({ error: { code: "NOT_REPEATABLE" } });
  });

  it("does not send again what is in doubt", async () => {
    const send = vi.fn().mockRejectedValue(new Error("socket hang up"));
    const { rumo_run } = (await open({ ...catalogOf(send), ...ALLOWED })).planningTools();
    for (const id of ["a", "b", "c"]) expect((await call(rumo_run, id, {}, byGoal)).status).toBe("REQUIRES_REVIEW");
    expect(send).toHaveBeenCalledTimes(1);
  });

  it("gets no second run by naming its steps afresh", async () => {
    const { rumo_run } = (await open({ ...catalogOf(() => true), ...ALLOWED })).planningTools();
    const { runId } = await call(rumo_run, "a", {}, byPlan);
    const plan = { description: "Again.", steps: [{ ...byPlan.plan.steps[0], id: "other" }] };
    expect((await call(rumo_run, "b", {}, { plan: JSON.stringify(plan) })).runId).toBe(runId);
  });

  it("gets past a doubt by no other input, plan or key", async () => {
    const send = vi.fn().mockRejectedValue(new Error("socket hang up"));
    const { rumo_run } = (await open({ ...catalogOf(send), ...ALLOWED })).planningTools();
    const { runId } = await call(rumo_run, "a", {}, { ...byGoal, key: "first" });
    for (const request of [{ goal: "pay", input: { sum: 2 } }, byPlan, { ...byGoal, key: "second" }]) {
      expect(await call(rumo_run, "b", {}, request)).toMatchObject({ rumo: "BLOCKED", runId });
    }
    expect(await call(rumo_run, "c", {}, { ...byGoal, key: "first" })).toMatchObject({
      runId,
      status: "REQUIRES_REVIEW",
    });
    expect(send).toHaveBeenCalledTimes(1);
  });

  it("gets a fresh run of a goal that only reads", async () => {
    const look = vi.fn(() => true);
    const catalog = {
      capabilities: [{ id: "get", effect: "read", provides: ["seen"], run: look }],
      goals: [{ id: "look", achieve: ["seen"] }],
    };
    const { rumo_run } = (await open(catalog)).planningTools();
    for (const id of ["a", "b"]) expect((await call(rumo_run, id, {}, { goal: "look" })).note).toBeUndefined();
    expect(look).toHaveBeenCalledTimes(2);
  });

  it("never has staging taken for production", async () => {
    const db = join(tempProject(), "rumo.db");
    const send = {
      id: "send",
      requires: ["sum"],
      provides: ["sent"],
      run: { http: { method: "POST", url: "${env.SHOP}/pay/${facts.sum}" } },
    };
    const runAt = async (SHOP: string): Promise<string | undefined> => {
      const rumo = await open({ ...catalogOf(vi.fn()), capabilities: [send] }, { db, env: { SHOP } });
      // It waits for a confirmation, so nothing is sent.
      return (await call(rumo.planningTools().rumo_run, "a", {}, byGoal)).runId;
    };
    const runIds = [
      await runAt("http://127.0.0.1/staging"),
      await runAt("http://127.0.0.1/live"),
      await runAt("http://127.0.0.1/staging"),
    ];
    expect([runIds[0] === runIds[1], runIds[0] === runIds[2]]).toEqual([false, true]);
  });

  it("is told the ending that it did not wait for, and starts anew once its messages hold that", async () => {
    const abort = new AbortController();
    const send = vi.fn(() => abort.abort());
    const { rumo_run } = (await open({ ...catalogOf(send), ...ALLOWED })).planningTools();
    const { runId } = await call(rumo_run, "a", { abortSignal: abort.signal }, byGoal);
    const value = await call(rumo_run, "b", {}, byGoal);
    expect(value).toMatchObject({ runId, status: "COMPLETED" });
    const result = { type: "tool-result", toolCallId: "b", toolName: "rumo_run", output: { type: "json", value } };
    await call(rumo_run, "c", { messages: [{ role: "tool", content: [result as never] }] }, byGoal);
    expect(send).toHaveBeenCalledTimes(2);
  });
});
