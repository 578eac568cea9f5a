import { describe, expect, it } from "vitest";
import { isToolNotice, type ToolNotice } from "../../src/index.js";
import { countDenial, DENIALS_IN_A_FLOOD } from "../../src/runs/denials/allowance.js";
import { CLERK, openShop, plan, step } from "../asking/support.js";
import { open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { ANA, kinds, listed, POLICIES, payments, storeOf } from "./harness.js";

const HUGE = { input: { to: "bob", cents: 50_000 }, ...ANA };
const planOf = (input: object) => ({ steps: [{ capabilityId: "pay", input: { ...input } }] });

describeStores("a denial before there is a run", (newDatabase) => {
  it("is an ended run that shows, explains, verifies, counts and erases, and uses up no key", async () => {
    const rumo = await open(payments(), { db: await newDatabase() });
    await expect(rumo.run("pay", { ...HUGE, key: "k" })).rejects.toMatchObject({ code: "DENIED" });
    const [denial] = await listed(rumo);
    expect(denial).toMatchObject({
      decision: "DENIED",
      code: "POLICY_DENIED",
      rules: ["huge"],
      summary: "Pay 50000 to bob",
      input: HUGE.input,
    });
    const runId = denial?.runId ?? "";
    expect(await rumo.show(runId)).toMatchObject({ status: "FAILED", error: { code: "POLICY_DENIED" }, writes: [] });
    expect(await rumo.explain(runId)).toMatchObject({ input: HUGE.input, steps: [] });
    expect([(await rumo.runs()).runs, (await rumo.metrics()).runs]).toEqual([[], 0]);
    expect((await rumo.resume(runId)).status).toBe("FAILED");
    expect((await rumo.run("pay", { input: { to: "bob", cents: 5 }, ...ANA, key: "k" })).status).toBe("COMPLETED");

    await rumo.erase({ runId });
    const { summary: _, ...kept } = denial ?? {};
    expect(await listed(rumo, { decision: "DENIED" })).toEqual([
      { ...kept, input: {}, reason: "[erased]", erased: true },
    ]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true, runs: 2 });
  });

  it("is only counted in a flood, which stops no write and hides nobody else's denial", async () => {
    const rumo = await open(payments(), { db: await newDatabase() });
    const store = await storeOf(rumo);
    const spent = () => countDenial(store, { tenant: "default", ...ANA, roles: [] }, "pay");
    await Promise.all(Array.from({ length: DENIALS_IN_A_FLOOD }, spent));
    const denied = (user: string) => rumo.run("pay", { ...HUGE, user }).catch((error) => error.code);
    expect(new Set(await Promise.all(Array.from({ length: 100 }, () => denied("ana"))))).toEqual(new Set(["DENIED"]));
    await denied("bo");
    expect((await rumo.run("pay", { input: { to: "bob", cents: 5 }, ...ANA })).status).toBe("COMPLETED");

    const { decisions, floods } = await rumo.decisions({ decision: "DENIED", requester: "ana" });
    expect(decisions).toHaveLength(7);
    expect(decisions.reduce((sum, { folded = 0 }) => sum + 1 + folded, 0)).toBe(64);
    expect(floods).toEqual([{ user: "ana", denials: DENIALS_IN_A_FLOOD + 100, folded: 36 }]);
    expect(await rumo.decisions({ requester: "bo" })).toEqual({ decisions: [expect.objectContaining({ user: "bo" })] });

    stepClock(2 * 3_600_000);
    await denied("ana");
    expect(await rumo.decisions({ limit: 1 })).toEqual({
      decisions: [expect.objectContaining({ folded: 36 })],
      next: expect.any(String),
    });
  });
});

describe("what is denied before there is a run", () => {
  it("includes an agent's call, whose notice names the run", async () => {
    const rumo = await open({ policies: POLICIES });
    const pay = rumo.governFunction("pay", () => "paid", { context: { cents: "facts.input.cents" } });
    const notice = (await pay({ cents: 50_000 }, ANA)) as ToolNotice;
    expect(isToolNotice(notice) && notice.rumo).toBe("DENIED");
    expect(await listed(rumo)).toMatchObject([
      { runId: notice.runId, capabilityId: "pay", rules: ["huge"], input: { input: { cents: 50_000 } } },
    ]);
    expect(await rumo.show(notice.runId ?? "")).toMatchObject({ tool: "pay" });
    expect(await pay({ cents: 5 }, ANA)).toBe("paid");
  });

  it("includes a plan that policy or a guard rejects, and not one that is malformed", async () => {
    const rumo = await open(payments());
    for (const input of [HUGE.input, { to: "eve", cents: 5 }, { to: "bob" }]) {
      await expect(rumo.runPlan(planOf(input), ANA)).rejects.toMatchObject({ code: "PLAN_REJECTED" });
    }
    const all = await listed(rumo);
    expect(all).toMatchObject([
      { code: "CONSTRAINT_VIOLATED", rules: ["not-eve"], input: { to: "eve", cents: 5 } },
      { code: "POLICY_DENIED", rules: ["huge"], input: HUGE.input },
    ]);
    expect((await rumo.show(all[0]?.runId ?? "")).error?.constraintId).toBe("not-eve");
    expect(await rumo.explain(all[0]?.runId ?? "")).toMatchObject({ status: "FAILED" });
  });

  it("includes a list whose items are denied, and a goal that a constraint on plans rules out", async () => {
    const rumo = await open(payments({}, { constraints: [{ id: "not-bo", expression: 'principal.user != "bo"' }] }));
    await expect(rumo.run("pay-all", { input: { list: [] }, roles: ["guest"] })).rejects.toMatchObject({
      code: "DENIED",
    });
    await expect(rumo.run("pay", { input: { to: "bob", cents: 5 }, user: "bo" })).rejects.toMatchObject({
      code: "NO_PLAN",
    });
    expect(await listed(rumo)).toMatchObject([
      { capabilityId: "pay", code: "NO_PLAN", rules: ["not-bo"] },
      { capabilityId: "pay", code: "POLICY_DENIED", rules: ["no-guests"] },
    ]);
  });

  it("includes a plan that a model wrote for a request in words, and what an agent asks to run", async () => {
    const { rumo } = await openShop(() => plan(step("a", "order.delete", { orderId: "O-1" })));
    await rumo.planAsk("get rid of O-1", CLERK);
    await expect(rumo.ask("get rid of O-1", CLERK)).rejects.toMatchObject({ code: "PLAN_REJECTED" });
    expect(await kinds(rumo, CLERK)).toEqual(["DENIED order.delete"]);

    const own = await open(payments());
    const { rumo_run: run } = own.planningTools(ANA);
    await run?.execute({ goal: "pay", input: HUGE.input }, { toolCallId: "1", messages: [] });
    expect(await kinds(own)).toEqual(["DENIED pay"]);
  });

  it("leaves out plans, simulations, validations and outages", async () => {
    const rumo = await open(payments());
    await rumo.plan("pay", HUGE);
    await rumo.simulate("pay", HUGE);
    await rumo.validate(planOf(HUGE.input), ANA);
    await expect(rumo.run("pay", { ...HUGE, down: ["pay"] })).rejects.toMatchObject({ code: "NO_PLAN" });
    expect(await kinds(rumo)).toEqual([]);
  });

  it("keeps no input that is very large", async () => {
    const rumo = await open(payments());
    await rumo.run("pay", { input: { to: "x".repeat(100_000), cents: 50_000 } }).catch(() => undefined);
    expect(await listed(rumo)).toMatchObject([{ input: { to: "[too large to keep]", cents: 50_000 } }]);
    const sql = "SELECT SUM(length(body)) AS size FROM run_values";
    expect((await (await storeOf(rumo)).tables.select<{ size: number }>(sql))[0]?.size).toBeLessThan(1000);
  });

  it("is stored in a flood if it is the first of its capability", async () => {
    const store = await storeOf(await open(payments()));
    const count = (id: string) => countDenial(store, { tenant: "default", ...ANA, roles: [] }, id);
    await Promise.all(Array.from({ length: DENIALS_IN_A_FLOOD + 10 }, () => count("noise")));
    expect([await count("noise"), await count("pay"), await count("pay")]).toEqual([undefined, 3, undefined]);
  });
});
