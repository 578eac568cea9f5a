import { afterEach, describe, expect, it, vi } from "vitest";
import { Refused } from "../../src/index.js";
import { deferred, fail } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { askAbove, capAt, DAY, PAID, PERMIT, policy, TREASURY, till } from "./till.js";

const NOON = Date.parse("2026-03-25T12:00:00Z");
const setClock = (time: number) => vi.setSystemTime(time);
afterEach(() => void vi.useRealTimers());

describeStores("a total", (newDatabase) => {
  it("caps calls across users, scopes and programs, for each payee", async () => {
    const db = await newDatabase();
    const [one, other] = [await till({}, { db }), await till({}, { db })];
    expect(await one.pay(9000)).toBe("paid");
    expect(await other.pay(9000, "rui", { user: "bia" })).toMatchObject({ rumo: "DENIED" });
    expect(await other.pay(9000, "eva")).toBe("paid");
    expect(await other.pay(1000)).toBe("paid");
    expect(await one.pay(1)).toMatchObject({ rumo: "DENIED" });
    expect(await one.pay(9000, "rui", { tenant: "other" })).toBe("paid");
    expect((await one.rumo.totals()).totals).toMatchObject([
      {
        id: "paid",
        thresholds: [{ figure: 10_000, rule: "cap", effect: "deny" }],
        uses: [
          { by: "rui", used: 10_000 },
          { by: "eva", used: 9000 },
        ],
      },
    ]);
  });

  it("lets racing calls fill the cap exactly, and records no sending of the others", async () => {
    const { rumo, pay, paid, used } = await till({}, { db: await newDatabase() });
    const answers = await Promise.all(Array.from({ length: 30 }, () => pay(1000)));
    expect([paid.length, await used()]).toEqual([10, [10_000]]);
    const denied = answers.filter((answer) => answer !== "paid");
    expect(new Set(denied.map(({ rumo }) => rumo))).toEqual(new Set(["DENIED"]));
    for (const { runId } of denied) expect((await rumo.show(runId)).steps[0].attempts).toBe(0);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  it("counts a write in flight, and takes it off when it is refused", async () => {
    const { pay, world, used } = await till({}, { db: await newDatabase() });
    const [sent, answer] = [deferred(), deferred()];
    world.pays = async () => {
      sent.resolve();
      await answer.promise;
      throw new Refused("No funds.");
    };
    const first = pay(9000);
    await sent.promise;
    world.pays = async () => undefined;
    expect(await pay(9000)).toMatchObject({ rumo: "DENIED" });
    answer.resolve();
    await expect(first).rejects.toThrow("No funds.");
    expect(await used()).toEqual([]);
    expect(await pay(9000)).toBe("paid");
  });

  it("slides, and says how much is used and when there will be room", async () => {
    const { pay } = await till({}, { db: await newDatabase() });
    for (const [hour, cents] of [3000, 3000, 3000].entries()) {
      setClock(NOON + hour * 3_600_000);
      await pay(cents);
    }
    const { message } = await pay(5000);
    expect(message).toContain(
      'The total "paid" has 9000 used, and this would make 14000. There is room from 2026-03-26T13:00:00.000Z.',
    );
    expect((await pay(10_001)).message).toContain("Waiting will not make room.");
    setClock(NOON + DAY + 3_600_000 - 1);
    expect(await pay(5000)).toMatchObject({ rumo: "DENIED" });
    setClock(NOON + DAY + 3_600_000);
    expect(await pay(5000)).toBe("paid");
  });

  it("takes earlier writes in again when its window is widened", async () => {
    const db = await newDatabase();
    const { pay } = await till({}, { db });
    setClock(NOON);
    await pay(6000);
    setClock(NOON + 2 * DAY);
    await pay(3000);
    const weekly = await till({ totals: [{ ...PAID, withinMs: 7 * DAY }] }, { db });
    expect([await weekly.pay(1001), await weekly.pay(1000)]).toMatchObject([{ rumo: "DENIED" }, "paid"]);
  });

  it("outlives erasure, which removes whom it is for", async () => {
    const { rumo, pay } = await till({}, { db: await newDatabase() });
    await pay(9000);
    await rumo.erase({ olderThanMs: 0 });
    expect((await rumo.totals()).totals[0].uses).toMatchObject([{ by: "[erased]", used: 9000 }]);
    expect(await pay(9000)).toMatchObject({ rumo: "DENIED" });
    await rumo.prune({ olderThanMs: 0 });
    await pay(1000);
    expect((await rumo.totals()).totals[0].uses).toMatchObject([{ by: "rui", used: 10_000 }]);
  });
});

describe("a write in doubt", () => {
  it.each([
    ["abandon", [9000]],
    ["applied", [9000]],
    ["retry", []],
  ])("counts, and after %s leaves %j", async (decision, left) => {
    const { rumo, pay, world, used } = await till();
    world.pays = () => fail("Lost.");
    const { runId } = await pay(9000);
    expect(await used()).toEqual([9000]);
    world.pays = () => Promise.reject(new Refused("No funds."));
    await rumo.settle(runId, { decision, reason: "Looked.", user: "ana" });
    expect(await used()).toEqual(left);
  });

  it("is counted once, and sent again at the very cap", async () => {
    const { pay, world, used } = await till({ tools: { pay: { idempotent: true, retry: { baseDelayMs: 0 } } } });
    const errors = [Object.assign(new Error("Reset"), { code: "ECONNRESET" })];
    world.pays = async () => (errors.length > 0 ? Promise.reject(errors.pop()) : undefined);
    expect([await pay(10_000), await used()]).toEqual(["paid", [10_000]]);
  });
});

describe("a calendar total", () => {
  it.each([
    ["day", "America/Sao_Paulo", "2026-03-25T02:00:00Z", "2026-03-25T03:00:00.000Z"],
    ["day", "Europe/Lisbon", "2026-03-29T12:00:00Z", "2026-03-29T23:00:00.000Z"],
    ["week", "Asia/Tokyo", "2026-03-29T14:59:00Z", "2026-03-29T15:00:00.000Z"],
    ["month", undefined, "2026-02-01T00:00:00Z", "2026-03-01T00:00:00.000Z"],
  ])("by the %s in %s that is full at %s starts again at %s", async (period, timeZone, full, again) => {
    const { pay } = await till({ totals: [{ ...PAID, withinMs: undefined, period, timeZone }] });
    setClock(Date.parse(full));
    await pay(10_000);
    setClock(Date.parse(again) - 1);
    expect((await pay(1)).message).toContain(`There is room from ${again}.`);
    setClock(Date.parse(again));
    expect(await pay(10_000)).toBe("paid");
  });
});

describe("a total that cannot be read", () => {
  it.each([[-1], [0.5], ["9000"], [null], [undefined], [2 ** 53], [true]])("denies a sum of %j", async (cents) => {
    const { pay, paid } = await till(policy(PERMIT));
    expect((await pay(cents)).message).toContain('the total "paid" cannot be read: its `sum`');
    expect(paid).toEqual([]);
  });

  it.each([[null], [""], [{ id: 7 }], [[]]])("denies a by of %j", async (to) => {
    expect((await (await till()).pay(1, to)).message).toContain("cannot be read: its `by`");
  });

  it("is one for 7 and for its text", async () => {
    const { pay } = await till();
    expect([await pay(9000, 7), await pay(9000, "7")]).toMatchObject(["paid", { rumo: "DENIED" }]);
  });
});

describe("a confirmation that a total calls for", () => {
  const approve = (rumo, { runId, fingerprint }) => rumo.approve(runId, { fingerprint, ...TREASURY });

  it("says which total, and still stands when that has only grown", async () => {
    setClock(NOON);
    const { rumo, pay, paid } = await till(policy(askAbove(10_000)));
    await pay(9000);
    const [second, third] = [await pay(2000), await pay(3000)];
    expect(second).toMatchObject({ rumo: "AWAITING_CONFIRMATION", roles: ["treasury"] });
    expect((await rumo.show(second.runId)).confirmation?.writes[0].totals).toMatchObject([
      { id: "paid", by: "rui", used: 9000, adds: 2000, binds: true, roomAt: "2026-03-26T12:00:00.000Z" },
    ]);
    await approve(rumo, third);
    await approve(rumo, second);
    expect(paid).toEqual([9000, 3000, 2000]);
  });

  it("does not carry a write past a cap that has filled meanwhile", async () => {
    const { rumo, pay, paid } = await till(policy(askAbove(100) + capAt(10_000)));
    const [first, second] = [await pay(6000), await pay(6000)];
    await approve(rumo, first);
    expect(await approve(rumo, second)).toMatchObject({ status: "FAILED", error: { code: "POLICY_DENIED" } });
    expect(paid).toEqual([6000]);
  });

  it("asks again when the total has grown to need another role", async () => {
    const { rumo, pay, paid } = await till(policy(`@confirm ${PERMIT} ${askAbove(10_000)}`));
    const [first, second] = [await pay(6000), await pay(6000)];
    await rumo.approve(first.runId, { fingerprint: first.fingerprint, user: "ana" });
    const asked = await rumo.approve(second.runId, { fingerprint: second.fingerprint, user: "ana" });
    expect([asked.confirmation?.roles, paid]).toEqual([["treasury"], [6000]]);
  });
});

describe("rules that read a total", () => {
  it("may be guards, whose message can quote it", async () => {
    const guard = { id: "few", before: "pay", expression: "totals.paid <= 2", message: "That is ${totals.paid}" };
    const { pay } = await till({ totals: [{ id: "paid", of: "p*" }], constraints: [guard], ...policy(PERMIT) });
    await Promise.all([pay(1), pay(2, "eva")]);
    expect(await pay(3)).toMatchObject({
      constraintId: "few",
      message: expect.stringContaining("That is 3. The total"),
    });
  });

  it("see it from a write that it does not count, if they name that write", async () => {
    const rules = `${PERMIT} forbid (principal, action == Action::"close", resource) when { context.totals.paid > 0 };`;
    const { rumo, pay, used } = await till({ tools: { pay: {}, close: {} }, ...policy(rules) });
    const close = rumo.governFunction("close", () => "closed");
    await pay(5);
    expect([await close({ to: "rui" }), await close({ to: "eva" })]).toMatchObject([{ rumo: "DENIED" }, "closed"]);
    expect(await used()).toEqual([5]);
  });

  it("see 0 from any other step, so one rule can serve a glob", async () => {
    const { rumo, pay } = await till(
      policy(`${PERMIT} forbid (principal, action, resource) when { context.totals.paid > 5 };`),
    );
    await pay(5);
    expect(await pay(1)).toMatchObject({ rumo: "DENIED" });
    expect(await rumo.governFunction("look", () => "seen", { effect: "read" })({})).toBe("seen");
  });

  it("get a capability's own context key of that name in its place", async () => {
    const { pay } = await till({ tools: { pay: { context: { totals: '{"paid": 0}' } } } });
    expect(await pay(50_000)).toBe("paid");
  });
});

it("a total by a fact that is looked up plans the read, and shows no sensitive figure", async () => {
  const { rumo, pay } = await till({
    capabilities: [{ id: "who", provides: ["payee"], run: { expr: "facts.input.to.lowerAscii()" } }],
    facts: [{ id: "payee", sensitive: true }],
    totals: [{ ...PAID, by: "facts.payee" }],
    ...policy(askAbove(10_000)),
  });
  await pay(9000, "RUI");
  const { confirmation } = await rumo.show((await pay(9000, "Rui")).runId);
  expect(confirmation?.writes[0].totals).toMatchObject([{ id: "paid", binds: true }]);
  expect(JSON.stringify([confirmation?.writes[0].totals, (await rumo.totals()).totals[0].uses])).not.toMatch(
    /rui|9000/,
  );
});

it("a sum of a sensitive fact under another name stays hidden after erasure", async () => {
  const { rumo, pay } = await till({
    capabilities: [
      { id: "payroll", provides: ["salary"], run: { expr: "4321" } },
      { id: "theirs", use: "payroll", as: { salary: "due" } },
    ],
    facts: [{ id: "salary", sensitive: true }],
    totals: [{ ...PAID, sum: "facts.due" }],
  });
  expect(await pay(1)).toBe("paid");
  await rumo.erase({ olderThanMs: 0 });
  expect((await rumo.totals()).totals[0].uses).toEqual([{ by: "[erased]", clearsAt: expect.any(String) }]);
});

describe("an approval of a write whose amount is looked up", () => {
  async function approvedAfter(change: object) {
    const order = { cents: 15_000, to: "rui" };
    const { rumo, pay, paid } = await till({
      capabilities: [{ id: "order", effect: "read", provides: ["order"], run: () => ({ ...order }) }],
      totals: [{ ...PAID, sum: "facts.order.cents", by: "facts.order.to" }],
      ...policy(askAbove(10_000)),
    });
    const { runId, fingerprint } = await pay(0);
    Object.assign(order, change);
    return { paid, fingerprint, run: await rumo.approve(runId, { ...TREASURY, fingerprint }) };
  }

  it.each([
    [{ cents: 900_000 }, "pay: totals.paid.adds was 15000, and is 900000."],
    [{ to: "eva" }, "pay: totals.paid.by was rui, and is eva."],
  ])("is asked for again after %o", async (change, difference) => {
    const { run, paid, fingerprint } = await approvedAfter(change);
    expect([run.status, paid]).toEqual(["AWAITING_CONFIRMATION", []]);
    expect(run.confirmation?.fingerprint).not.toBe(fingerprint);
    expect(run.confirmation?.changes).toEqual([difference]);
  });

  it("covers a smaller amount", async () => {
    expect((await approvedAfter({ cents: 12_000 })).run.status).toBe("COMPLETED");
  });
});
