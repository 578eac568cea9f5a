import pg from "pg";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Permits, range, sorted } from "../flow/permits.js";
import { approve, deferred, logged, open, outcomes, reset, tempDb } from "../runs/harness.js";
import { describePostgres, describeStores } from "../store/databases.js";
import { runCli, tempProject } from "../support/cli.js";
import { ADMIN, askAbove, PERMIT, policy, TREASURY, till } from "./till.js";

const STOP = { ...ADMIN, reason: "An incident" };

function twoWrites(first: () => unknown = () => true, fields: object = {}) {
  const { write, calls } = logged();
  const catalog = {
    capabilities: [
      write("one", { provides: ["a"], ...fields }, first),
      write("two", { requires: ["a"], provides: ["b"] }),
      write("undo", {}),
    ],
    goals: [{ id: "both", achieve: ["b"] }],
    ...policy(PERMIT),
  };
  return { catalog, calls };
}

describeStores("a pause", (newDatabase) => {
  it("from another program ends a call, which is not carried out later", async () => {
    const db = await newDatabase();
    const [{ rumo, pay, paid, used }, admin] = [await till({}, { db }), await open(undefined, { db })];
    await admin.pause(STOP);
    const notice = await pay(1, "rui", { scope: "chat" });
    expect(notice).toMatchObject({ rumo: "PAUSED", message: expect.stringContaining("paused by ada: An incident.") });
    expect(await pay(1, "rui", { tenant: "other" })).toBe("paid");
    await admin.unpause(ADMIN);
    await rumo.recover();
    expect([paid, await used()]).toEqual([[1], []]);
    expect(await pay(1, "rui", { scope: "chat" })).toBe("paid");
  });

  it("lets the write in flight end, holds the next, and any program that recovers carries it on", async () => {
    const db = await newDatabase();
    const admin = await open(undefined, { db });
    const { catalog, calls } = twoWrites(() => admin.pause(STOP));
    const rumo = await open(catalog, { db });
    const run = await rumo.run("both");
    expect(run).toMatchObject({ status: "PAUSED", error: { code: "PAUSED" }, writes: [{ outcome: "applied" }] });
    expect([(await rumo.resume(run.runId)).status, await rumo.recover()]).toEqual(["PAUSED", { resumed: 0 }]);
    expect((await admin.unpause(ADMIN)).runs).toEqual([run.runId]);
    await rumo.recover();
    expect([(await rumo.wait(run.runId)).status, calls]).toEqual(["COMPLETED", ["one", "two"]]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  it("keeps an approval that is given meanwhile", async () => {
    const { rumo, pay, paid } = await till(policy(askAbove(0)), { db: await newDatabase() });
    const { runId, fingerprint } = await pay(5, "rui", { scope: "chat" });
    await rumo.pause(STOP);
    expect(await pay(6)).toMatchObject({ rumo: "PAUSED" });
    expect((await rumo.approve(runId, { fingerprint, ...TREASURY })).status).toBe("PAUSED");
    expect([await pay(5, "rui", { scope: "chat" }), paid]).toMatchObject([{ rumo: "PAUSED", runId }, []]);
    await rumo.unpause(ADMIN);
    expect([(await rumo.wait(runId)).status, paid]).toEqual(["COMPLETED", [5]]);
  });
});

describePostgres("a pause", (newDatabase) => {
  it("waits for the commit of an intent that has read the pauses", async () => {
    const db = await newDatabase();
    const [{ rumo, pay }, admin] = [
      await till({ totals: [], ...policy(PERMIT) }, { db }),
      await open(undefined, { db }),
    ];
    await Promise.all([pay(1), admin.pauses()]);
    const blocker = new pg.Client({ connectionString: db });
    await blocker.connect();
    onTestFinished(() => blocker.end());
    const waiting = `SELECT 1 FROM pg_locks WHERE NOT granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
    const untilWaiting = (count: number) =>
      vi.waitFor(async () => expect((await blocker.query(waiting)).rowCount).toBe(count), 60_000);

    await blocker.query("BEGIN; LOCK TABLE rumo.events IN SHARE MODE");
    const paying = pay(2);
    await untilWaiting(1);
    const pausing = admin.pause(STOP);
    const first = await Promise.race([pausing.then(() => "paused"), untilWaiting(2).then(() => "waits")]);
    await blocker.query("COMMIT");
    expect([first, await paying]).toEqual(["waits", "paid"]);
    await pausing;
    expect([(await pay(3)).rumo, (await rumo.pauses()).pauses.length]).toEqual(["PAUSED", 1]);
  });
});

describe("a pause", () => {
  it("stops a list between batches, and it goes on afterwards with its approval", async () => {
    const permits = new Permits(12);
    const limits = { maxConcurrentItems: 1 };
    const rumo = await open(permits.catalog({ catalog: { limits } }));
    permits.answer = async (ids) => {
      if (permits.batches.length === 1) await rumo.pause(STOP);
      return permits.apply(ids);
    };
    const run = await approve(rumo, await rumo.run("all"), {});
    expect([run.status, permits.sizes]).toEqual(["PAUSED", [5]]);
    await rumo.unpause(ADMIN);
    expect([(await rumo.wait(run.runId)).status, sorted(permits.released)]).toEqual(["COMPLETED", range(12)]);
  });

  it("that is lifted before the run comes to rest does not leave it waiting", async () => {
    const { write, calls } = logged();
    const slow = deferred();
    const rumo = await open({
      capabilities: [
        write("slow", { provides: ["a"] }, () => slow.promise),
        write("quick", { provides: ["b"] }, () => rumo.pause(STOP)),
        write("next", { requires: ["b"], provides: ["c"] }),
      ],
      goals: [{ id: "all", achieve: ["a", "c"] }],
      ...policy(PERMIT),
    });
    rumo.subscribe(({ type }) => type === "PLAN_STEP_INTERRUPTED" && rumo.unpause(ADMIN).then(() => slow.resolve()));
    expect([(await rumo.run("all")).status, calls.sort()]).toEqual(["COMPLETED", ["next", "quick", "slow"]]);
  });

  it("holds a write in doubt back from being sent again, and a compensation", async () => {
    let attempts = 0;
    const first = async () => (attempts++ === 0 ? rumo.pause(STOP).then(reset) : rumo.pause(STOP));
    const { catalog, calls } = twoWrites(first, { idempotent: true, retry: { baseDelayMs: 0 }, compensation: "undo" });
    const rumo = await open(catalog);
    const { runId, status, writes } = await rumo.run("both");
    expect([status, writes[0].outcome, calls]).toEqual(["PAUSED", "inDoubt", ["one"]]);
    await rumo.unpause({ ...ADMIN, resume: false });
    await rumo.resume(runId);
    expect([(await rumo.cancel(runId)).status, calls]).toEqual(["PAUSED", ["one", "one"]]);
    await rumo.unpause(ADMIN);
    expect(outcomes(await rumo.wait(runId))).toEqual({ one: "compensated" });
  });

  it.each([
    [{ capability: "p*" }, "PAUSED"],
    [{ capability: "mail*" }, undefined],
    [{ requester: "ana" }, "PAUSED"],
    [{ requester: "bia" }, undefined],
    [{ requester: "bia", capability: "pay" }, undefined],
  ])("of %j gives ana's payment %s, and never stops a read", async (which, notice) => {
    const { rumo, pay } = await till();
    await rumo.pause({ ...STOP, ...which });
    expect((await pay(1)).rumo).toBe(notice);
    expect(await rumo.governFunction("peek", () => "seen", { effect: "read" })({}, { user: "ana" })).toBe("seen");
  });

  it("of a write holds its fallbacks, and not the other way round", async () => {
    const { write, calls } = logged();
    const rumo = await open({
      capabilities: [
        write("card", { provides: ["paid"] }),
        write("bank", { provides: ["paid"], fallbackFor: ["card"], cost: 1 }),
        write("cash", { provides: ["paid"], fallbackFor: ["bank"], cost: 2 }),
      ],
      goals: [{ id: "pay", achieve: ["paid"] }],
      ...policy(PERMIT),
    });
    await rumo.pause({ ...STOP, capability: "cash" });
    expect((await rumo.run("pay", { down: ["card"] })).status).toBe("COMPLETED");
    await rumo.unpause(ADMIN);
    await rumo.pause({ ...STOP, capability: "card" });
    expect([(await rumo.run("pay", { down: ["card", "bank"] })).status, calls]).toEqual(["PAUSED", ["bank"]]);
  });

  it("is lifted alone when it is named, and stays on record", async () => {
    const { rumo } = await till({}, { db: tempDb() });
    expect((await rumo.pause({ ...STOP, capability: "pya" })).warning).toContain("matches no write");
    await rumo.pause(STOP);
    await expect(rumo.unpause({ ...ADMIN, capability: "pay" })).rejects.toMatchObject({ code: "PAUSE_NOT_FOUND" });
    await rumo.unpause({ ...ADMIN, user: "eva", capability: "pya" });
    expect(await rumo.pauses({ all: true })).toMatchObject({
      pauses: [{ by: "ada", reason: "An incident" }],
      lifted: [{ capability: "pya", lifted: { by: "eva" } }],
    });
  });

  it.each([[{ roles: [] }], [{ agent: true }]])("is refused to %j", async (who) => {
    const { rumo } = await till();
    await expect(rumo.pause({ ...STOP, ...who })).rejects.toMatchObject({ code: "NOT_AUTHORISED" });
    await rumo.pause(STOP);
    await expect(rumo.unpause({ ...ADMIN, ...who })).rejects.toMatchObject({ code: "NOT_AUTHORISED" });
  });
});

it("keeps a call that a person has had sent again, and unpause returns once it is done", async () => {
  const { rumo, pay, paid, world } = await till();
  world.pays = () => Promise.reject(new Error("The line dropped."));
  const { runId } = await pay(1);
  world.pays = async () => undefined;
  await rumo.pause(STOP);
  expect((await rumo.settle(runId, { decision: "retry", reason: "Not there", user: "ana" })).status).toBe("PAUSED");
  expect((await rumo.unpause(ADMIN)).carried).toEqual([{ runId, status: "COMPLETED" }]);
  expect(paid).toEqual([1]);
});

it("warns of a pause in a tenant that has no runs", async () => {
  const { rumo, pay } = await till();
  await pay(1);
  expect((await rumo.pause({ ...STOP, tenant: "typo" })).warning).toContain('"typo" has no runs');
  expect((await rumo.pause(STOP)).warning).toBeUndefined();
});

it.each([
  [["--capability", "pay", "--capability", "refund"], "It takes one value"],
  [["--db", "typo.db"], "There is no database at typo.db"],
])("rumo pause %s stops nothing, and says so", async (flags, message) => {
  const cwd = tempProject({ "rumo.json": {} });
  const result = await runCli(["pause", "--reason", "x", "--role", "admin", ...flags], { cwd });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
