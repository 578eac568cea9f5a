import { expect, it } from "vitest";
import type { Decision, Rumo, Run } from "../../src/index.js";
import { AT_ONCE, approve, fail, open, reset } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { ANA, indexProblems, kinds, listed, MIA, POLICIES, payments, storeOf, TOM } from "./harness.js";

const pay = (rumo: Rumo, cents: number, more: object = {}): Promise<Run> =>
  rumo.run("pay", { input: { to: "bob", cents }, ...ANA, ...more });

describeStores("the record of writes", (newDatabase) => {
  const opened = async (catalog = payments()): Promise<Rumo> => open(catalog, { db: await newDatabase() });

  it("has one decision for a write that is sent three times", async () => {
    let calls = 0;
    const rumo = await opened(payments({ idempotent: true, retry: AT_ONCE, run: () => ++calls === 3 || reset() }));
    const { runId } = await pay(rumo, 5);
    expect(calls).toBe(3);
    expect(await listed(rumo)).toEqual([
      {
        at: expect.stringMatching(/^\d{4}-.*Z$/),
        user: "ana",
        capabilityId: "pay",
        decision: "ALLOWED",
        rules: ["all"],
        summary: "Pay 5 to bob",
        input: { to: "bob", cents: 5 },
        approvals: [],
        roles: [],
        runId,
        stepId: "s1",
      },
    ]);
  });

  it("turns the waiting decision into the approved one, with both approvers", async () => {
    const rumo = await opened();
    const run = await pay(rumo, 5000);
    const [waiting] = await listed(rumo);
    expect(waiting).toMatchObject({ decision: "WAITING", roles: ["manager", "treasury"], approvals: [] });
    expect(waiting?.expiresAt).toBe(run.confirmation?.expiresAt);

    const { confirmation } = await approve(rumo, run, MIA);
    expect(await listed(rumo)).toEqual([{ ...waiting, approvals: confirmation?.approvals }]);
    await approve(rumo, run, TOM);
    const all = await listed(rumo);
    expect(all).toMatchObject([
      { at: waiting?.at, decision: "APPROVED", summary: "Pay 5000 to bob", approvals: [MIA, TOM] },
    ]);
    expect(all[0]?.rules).toEqual(expect.arrayContaining(["large", "larger"]));
    for (const approver of ["mia", "tom"]) expect(await listed(rumo, { approver })).toEqual(all);
    expect(await listed(rumo, { approver: "ana" })).toEqual([]);
    expect(await listed(rumo, { approver: "mia", requester: "ana", capability: "pay" })).toEqual(all);
    expect(await listed(rumo, { approver: "mia", requester: "bo" })).toEqual([]);
  });

  it("calls a write that `yes` confirmed approved", async () => {
    const rumo = await opened({
      ...payments(),
      policies: [{ text: "@confirm permit (principal, action, resource);" }],
    });
    await pay(rumo, 5, { yes: true });
    expect(await listed(rumo)).toMatchObject([{ decision: "APPROVED", approvals: [ANA], roles: [] }]);
  });

  it("says who rejected or cancelled, and why", async () => {
    const rumo = await opened();
    const first = await pay(rumo, 5000);
    await approve(rumo, first, MIA);
    await rumo.reject(first.runId, { ...MIA, reason: "On second thoughts." });
    await rumo.cancel((await pay(rumo, 500)).runId, { ...ANA, reason: "A typo." });
    const all = await listed(rumo);
    expect(all).toMatchObject([
      { decision: "REJECTED", rejectedBy: ANA, reason: "A typo.", approvals: [] },
      { decision: "REJECTED", rejectedBy: MIA, reason: "On second thoughts.", approvals: [MIA] },
    ]);
    expect(await listed(rumo, { approver: "ana" })).toEqual([all[0]]);
    expect(await listed(rumo, { approver: "mia" })).toEqual([all[1]]);
  });

  it("keeps one decision when an expired confirmation is asked again, and withdraws one whose input changed", async () => {
    const rumo = await opened();
    const { runId } = await pay(rumo, 500);
    stepClock(30 * 86_400_000);
    await rumo.resume(runId, ANA);
    expect(await kinds(rumo)).toEqual(["WAITING pay"]);

    await approve(rumo, await rumo.signal(runId, "USER_CORRECTION", { ...ANA, input: { cents: 600 } }), MIA);
    expect(await listed(rumo)).toMatchObject([
      { decision: "APPROVED", input: { cents: 600 } },
      { decision: "REJECTED", withdrawn: true, input: { cents: 500 }, reason: expect.any(String) },
    ]);
  });

  it("keeps one role's approval when its confirmation expires and is asked again", async () => {
    const rumo = await opened();
    const { runId } = await approve(rumo, await pay(rumo, 5000), MIA);
    stepClock(30 * 86_400_000);
    const again = await rumo.resume(runId, ANA);
    const max = { ...MIA, user: "max" };
    await approve(rumo, await approve(rumo, again, max), TOM);
    const all = await listed(rumo);
    expect(all).toMatchObject([
      { decision: "APPROVED", approvals: [max, TOM] },
      { decision: "REJECTED", withdrawn: true, approvals: [MIA], reason: "The confirmation expired." },
    ]);
    expect(await listed(rumo, { approver: "mia" })).toEqual([all[1]]);
    expect(await rumo.replay()).toMatchObject({ unknown: 0, changed: [] });
  });

  it("marks an approval that stopped covering its write, and not the one that was used", async () => {
    let cents = 500;
    const price = { id: "price", effect: "read", provides: ["cents"], run: () => cents };
    const goals = [{ id: "settle", inputs: ["to"], achieve: ["paid"] }];
    const rumo = await opened(payments({}, { capabilities: [price], goals }));
    const run = await rumo.run("settle", { input: { to: "bob" }, ...ANA });
    cents = 600;
    await approve(rumo, await approve(rumo, run, MIA), MIA);
    const all = await listed(rumo);
    expect(all.map(({ decision, summary, superseded, sent }) => [decision, summary, superseded, sent])).toEqual([
      ["APPROVED", "Pay 600 to bob", undefined, undefined],
      ["APPROVED", "Pay 500 to bob", true, undefined],
    ]);
    expect(await listed(rumo, { approver: "mia" })).toEqual(all);
  });

  it("shows what a write sent whose input came from an earlier write, masked and until it is erased", async () => {
    const bill = {
      id: "bill",
      effect: "write",
      provides: ["cents", "card"],
      run: () => ({ cents: 999, card: "4111-1111" }),
    };
    const catalog = payments(
      { requires: ["to", "cents", "card"] },
      {
        capabilities: [bill],
        goals: [{ id: "settle", inputs: ["to"], achieve: ["paid"] }],
        facts: [{ id: "card", sensitive: true }],
        policies: [{ text: '@confirm("manager") permit (principal, action, resource);' }],
      },
    );
    const rumo = await opened(catalog);
    const { runId } = await approve(rumo, await rumo.run("settle", { input: { to: "bob" }, ...ANA }), MIA);
    const [paid, billed] = await listed(rumo);
    expect(paid?.input.cents).toEqual({ $step: "s1", path: "cents" });
    expect(paid?.sent).toEqual({ summary: "Pay 999 to bob", input: { to: "bob", cents: 999, card: "[sensitive]" } });
    expect(billed).not.toHaveProperty("sent");
    await rumo.erase({ runId });
    expect((await listed(rumo))[0]).not.toHaveProperty("sent");
  });

  it("records the denial of a waiting write that a new policy forbids", async () => {
    const db = await newDatabase();
    const { runId } = await pay(await open(payments(), { db }), 500);
    const never = { text: '@id("never") forbid (principal, action, resource);' };
    const rumo = await open({ ...payments(), policies: [...POLICIES, never] }, { db });
    expect((await rumo.resume(runId, ANA)).error?.code).toBe("POLICY_DENIED");
    expect(await listed(rumo)).toMatchObject([
      { decision: "DENIED", code: "POLICY_DENIED", rules: ["never"], summary: "Pay 500 to bob" },
      { decision: "REJECTED", withdrawn: true },
    ]);
  });

  it("names the rule that asks for the approval of a batch", async () => {
    const bulk = '@id("bulk") @confirm("manager") permit (principal, action, resource) when { context.records > 2 };';
    const each = { in: "list", with: { to: "item", cents: "1" }, goal: "pay", batch: 10 };
    const batch = { maxSize: 10, run: (items: unknown[]) => items.map(() => ({ result: true })) };
    const catalog = payments({ batch }, { goals: [{ id: "in-bulk", inputs: ["list"], each }] });
    const rumo = await opened({ ...catalog, policies: [...POLICIES, { text: bulk }] });
    await approve(rumo, await rumo.run("in-bulk", { input: { list: ["a", "b", "c"] }, ...ANA }), MIA);
    const approved = { decision: "APPROVED", roles: ["manager"], rules: ["all", "bulk"] };
    expect(await listed(rumo)).toMatchObject([approved, approved, approved]);
    expect((await rumo.replay()).changed).toEqual([]);
  });

  it("records a compensation, under the approval of its write if it needs one", async () => {
    const undo = {
      id: "undo",
      effect: "write",
      requires: ["cents"],
      context: { cents: "facts.cents" },
      run: () => true,
    };
    const ship = { id: "ship", effect: "write", requires: ["paid"], provides: ["shipped"], run: () => fail("No.") };
    const catalog = payments(
      { effect: "compensatable", compensation: "undo" },
      {
        capabilities: [undo, { ...ship, refusedWhen: 'error.message == "No."' }],
        goals: [{ id: "order", inputs: ["to", "cents"], achieve: ["shipped"] }],
      },
    );
    const rumo = await opened(catalog);
    await rumo.run("order", { input: { to: "bob", cents: 5 }, ...ANA });
    expect(await kinds(rumo)).toEqual(["ALLOWED undo", "ALLOWED ship", "ALLOWED pay"]);
    await approve(rumo, await rumo.run("order", { input: { to: "bob", cents: 500 }, ...ANA }), MIA);
    expect(await kinds(rumo, { approver: "mia" })).toEqual(["APPROVED undo", "APPROVED ship", "APPROVED pay"]);
  });

  it("has a decision for each item of a list, and pages through them once", async () => {
    const rumo = await opened();
    const list = Array.from({ length: 40 }, (_, n) => ({ to: n === 7 ? "eve" : `p${n}`, cents: 200 + n }));
    await approve(rumo, await rumo.run("pay-all", { input: { list }, ...ANA }), MIA);
    const seen: Decision[] = [];
    let cursor: string | undefined;
    do {
      const page = await rumo.decisions({ limit: 7, cursor, until: Date.now() + 1000, since: 0 });
      seen.push(...page.decisions);
      cursor = page.next;
    } while (cursor !== undefined);
    expect(seen).toEqual(await listed(rumo));
    expect(seen.map(({ input }) => input).sort((a, b) => Number(a.cents) - Number(b.cents))).toEqual(list);
    expect(seen.filter(({ decision }) => decision !== "APPROVED")).toMatchObject([
      { decision: "DENIED", rules: ["not-eve"], code: "CONSTRAINT_VIOLATED", summary: "Pay 207 to eve" },
    ]);
  });

  it("has no allowed decision for a write that a total or a pause stopped as it was being stored", async () => {
    const totals = [{ id: "paid", of: ["pay"], withinMs: 60_000 }];
    const cap = { id: "cap", before: "pay", expression: "totals.paid <= 2" };
    const rumo = await opened(payments({}, { totals, constraints: [cap] }));
    await Promise.all([1, 2, 3, 4, 5].map((cents) => pay(rumo, cents)));
    expect(await kinds(rumo, { decision: "ALLOWED" })).toHaveLength(2);
    const denial = { rules: ["cap"], totals: [{ id: "paid", used: 2, adds: 1 }] };
    expect(await listed(rumo, { decision: "DENIED" })).toMatchObject([denial, denial, denial]);

    await rumo.pause({ reason: "An audit.", tenant: "other", roles: ["admin"] });
    expect((await pay(rumo, 6, { tenant: "other" })).status).toBe("PAUSED");
    expect(await kinds(rumo, { tenant: "other" })).toEqual([]);
  });

  it("filters by time, requester, capability and decision, within one tenant", async () => {
    const rumo = await opened();
    await pay(rumo, 1);
    stepClock(60_000);
    const middle = Date.now();
    await pay(rumo, 2, { user: "bo" });
    await pay(rumo, 300, { user: "bo" });
    await pay(rumo, 4, { tenant: "other" });
    const cents = async (options: object): Promise<unknown[]> =>
      (await listed(rumo, options)).map(({ input }) => input.cents);
    expect(await cents({ since: middle })).toEqual([300, 2]);
    expect(await cents({ until: new Date(middle) })).toEqual([1]);
    expect(await cents({ requester: "bo", decision: "allowed", capability: "pay" })).toEqual([2]);
    expect(await cents({ capability: "ship" })).toEqual([]);
    expect(await cents({ tenant: "other" })).toEqual([4]);
    await expect(rumo.decisions({ cursor: "junk" })).rejects.toMatchObject({ code: "INVALID_CURSOR" });
  });

  it("refuses to show an edited event or value, and the check of the index finds an edited row", async () => {
    const rumo = await opened();
    const { runId } = await pay(rumo, 500);
    const store = await storeOf(rumo);
    await store.tables.execute("UPDATE decisions SET decision = 'APPROVED'");
    expect(await indexProblems(store)).toMatchObject([{ code: "INDEX_ALTERED", runId }]);
    await store.tables.execute("UPDATE run_values SET body = replace(body, 'bob', 'rob')");
    await expect(rumo.decisions()).rejects.toMatchObject({ code: "VALUE_CORRUPT" });
    await store.tables.execute("UPDATE events SET body = replace(body, 'manager', 'janitor')");
    await expect(rumo.decisions()).rejects.toMatchObject({ code: "JOURNAL_CORRUPT" });
    await store.tables.execute("DELETE FROM decisions");
    expect(await indexProblems(store)).toHaveLength(1);
  });
});
