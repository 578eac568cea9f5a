import { expect, it, vi } from "vitest";
import { listedTool } from "../../src/calls/finding-tools.js";
import { callTool, governTools } from "../../src/calls/tool-call.js";
import { Refused } from "../../src/index.js";
import { approve, callAlone, paying, Talk } from "../govern/talk.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { contextOf } from "../support/context.js";
import { ALL, DAY_MS, office, storeOf } from "./office.js";

const REUSED = { code: "KEY_REUSED" };
const DONE = { rumo: "ALREADY_DONE", message: expect.stringContaining("pruned") };
const ANA = { user: "ana", scope: "chat" };

describeStores("the key of a pruned run", (newDatabase) => {
  it("answers the same request, as a goal, a plan or words, and refuses another", async () => {
    const { rumo, calls } = await office(await newDatabase());
    const plan = (to: string) => ({ steps: [{ id: "a", capabilityId: "pay", input: { to } }] });
    const ways = [
      (to: string, user: string) => rumo.run("pay", { input: { to }, key: "goal", user }),
      (to: string, user: string) => rumo.runPlan(plan(to), { key: "plan", user, yes: true }),
      (to: string, user: string) => rumo.ask(`pay ${to}`, { key: "words", user, yes: true }),
    ];
    for (const pay of ways) {
      const { runId, writes, updatedAt } = await pay("bia", "ana");
      await rumo.prune(ALL);
      const told = { runId, writes, updatedAt, user: "ana", status: "COMPLETED", pruned: true };
      expect(await pay("bia", "ana")).toMatchObject(told);
      await expect(pay("caio", "ana")).rejects.toMatchObject(REUSED);
      await expect(pay("bia", "eve")).rejects.toMatchObject(REUSED);
    }
    await expect(rumo.run("wire", { input: { to: "bia" }, key: "goal", user: "ana" })).rejects.toMatchObject(REUSED);
    expect(calls).toHaveLength(3);
  });

  it("does not pass a cancelled run off as done", async () => {
    const { rumo, run } = await office(await newDatabase());
    const { error } = await rumo.cancel((await run("wire", "bia", { key: "k" })).runId);
    await rumo.prune(ALL);
    const told = { status: "CANCELLED", writes: [], error: { code: error?.code } };
    expect(await run("wire", "bia", { key: "k" })).toMatchObject(told);
  });
});

describeStores("a call whose run is pruned", (newDatabase) => {
  async function governed(catalog: object = { policies: ALLOW_ALL }) {
    const send = vi.fn((): unknown => "sent");
    const rumo = await open(catalog, { db: await newDatabase() });
    return { rumo, send, tools: rumo.govern(paying(send), ANA) };
  }

  it("is made again only by messages that hold its ending", async () => {
    const { rumo, send, tools } = await governed();
    const [talk, lost] = [new Talk("a"), new Talk("a")];
    await talk.call(tools, "pay");
    await rumo.prune(ALL);
    expect(await callAlone(tools.pay)).toMatchObject(DONE);
    expect(await talk.call(tools, "pay")).toBe("sent");
    await rumo.prune(ALL);
    expect([await lost.call(tools, "pay"), await lost.call(tools, "pay")]).toMatchObject([DONE, "sent"]);
    expect(send).toHaveBeenCalledTimes(3);
  });

  it("has one successor, which only its own user can ask for", async () => {
    const { rumo, send } = await governed();
    const pay = (more: object = {}) => rumo.governFunction("send", send)({ sum: 1 }, { ...ANA, ...more });
    await pay();
    await rumo.prune(ALL);
    const { runId: repeatOf } = (await pay()) as { runId: string };
    await expect(pay({ repeatOf, user: "eve" })).rejects.toThrow("There is no run");
    expect(await pay({ repeatOf })).toBe("sent");
    await rumo.prune(ALL);
    expect([await pay({ repeatOf }), send.mock.calls.length]).toMatchObject([DONE, 2]);
  });

  it("finds its own run by where it was stored, its key, or the run that it resumes", async () => {
    const { rumo, send } = await governed();
    const tool = { ...listedTool("send"), execute: send };
    governTools(contextOf(rumo), [tool], undefined);
    const principal = { tenant: "default", user: "ana", roles: [], agent: true };
    const call = (scope: string, more: object) => callTool(contextOf(rumo), tool, {}, { principal, scope, ...more });
    await call("a", { storedAs: "x" });
    await call("b", { key: "y" });
    await rumo.prune(ALL);
    const stored = (await call("a", { storedAs: "x" })) as { runId: string };
    const resumed = await call("a", { resumes: { runId: stored.runId, isRepeat: false } });
    expect([stored, resumed, await call("b", { key: "y" })]).toMatchObject([DONE, DONE, DONE]);
    expect(send).toHaveBeenCalledTimes(2);
  });

  it("is not taken for done if it wrote nothing", async () => {
    const { rumo, send, tools } = await governed({});
    const rejected = await callAlone(tools.pay);
    await rumo.reject(rejected.runId ?? "", { user: "ana" });
    const refused = await callAlone(tools.pay, { sum: 2 });
    send.mockRejectedValueOnce(new Refused("No."));
    await approve(rumo, refused);
    expect((await rumo.prune(ALL)).pruned).toBe(2);
    expect((await callAlone(tools.pay)).rumo).toBe("REJECTED");
    await expect(callAlone(tools.pay, { sum: 2 })).rejects.toThrow("changed nothing");
    for (const sum of [1, 2]) expect((await callAlone(tools.pay, { sum })).rumo).toBe("AWAITING_CONFIRMATION");
  });

  it("is taken neither for done nor for not done if it ended in doubt", async () => {
    const { rumo, send, tools } = await governed();
    send.mockRejectedValueOnce(new Error("socket hang up"));
    const { runId = "" } = await callAlone(tools.pay);
    const fingerprint = (await rumo.show(runId)).reviewsFingerprint;
    await rumo.settle(runId, { decision: "abandon", user: "ana", reason: "Unknown.", fingerprint });
    expect((await rumo.prune(ALL)).pruned).toBe(1);
    const told = { runId, message: expect.stringContaining("without knowing whether it took effect") };
    expect([await callAlone(tools.pay), await callAlone(tools.pay)]).toMatchObject([told, told]);
    expect(send).toHaveBeenCalledTimes(1);
  });

  it("still counts towards a total, and a denial goes like any run", async () => {
    const totals = [{ id: "paid", of: ["pay"], withinMs: DAY_MS }];
    const policies = [...ALLOW_ALL, { text: "forbid (principal, action, resource) when { context.totals.paid > 1 };" }];
    const { rumo, send, tools } = await governed({ tools: { pay: {} }, totals, policies });
    await callAlone(tools.pay);
    for (const sum of [2, 3]) {
      expect(await rumo.prune(ALL)).toMatchObject({ pruned: 1, damaged: 0 });
      expect((await callAlone(tools.pay, { sum })).rumo).toBe("DENIED");
    }
    expect((await rumo.decisions()).decisions).toMatchObject([{ decision: "DENIED" }]);
    expect([(await rumo.auditVerify()).problems, send.mock.calls.length]).toEqual([[], 1]);
  });

  it("lets go of a denial at planning, and of its user's name", async () => {
    const { rumo, tools } = await governed({ policies: [{ text: "forbid (principal, action, resource);" }] });
    expect((await callAlone(tools.pay)).rumo).toBe("DENIED");
    expect(await rumo.prune(ALL)).toMatchObject({ pruned: 1, damaged: 0 });
    expect((await rumo.auditVerify()).problems).toEqual([]);
    expect(await (await storeOf(rumo)).tables.select("SELECT * FROM denial_counts")).toEqual([]);
  });

  it("stays while a correction of it waits", async () => {
    const { rumo, send, tools } = await governed();
    send.mockReturnValueOnce({ isError: true, content: [{ type: "text", text: "No such account." }] });
    const { runId = "" } = await callAlone(tools.pay);
    const correction = await callAlone(tools.pay, { sum: 2 });
    const fingerprint = (await rumo.show(runId)).reviewsFingerprint;
    await rumo.settle(runId, { decision: "abandon", user: "ana", reason: "Unknown.", fingerprint });
    expect(await rumo.prune(ALL)).toMatchObject({ pruned: 0, needed: 1 });
    expect((await approve(rumo, correction)).status).toBe("COMPLETED");
    expect(await rumo.prune(ALL)).toMatchObject({ pruned: 2, needed: 0 });
  });
});
