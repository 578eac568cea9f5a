import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { ALLOW_ALL, deferred, logged, open, outcomes } from "../runs/harness.js";
import { stepClock } from "../support/clock.js";
import { contextOf } from "../support/context.js";
import { describeStores, newFolder } from "./databases.js";

const PING = { id: "ping", provides: ["pong"], run: { expr: "1" } };
const OLDER = { capabilities: [PING], goals: [{ id: "ping", achieve: ["pong"] }], policies: ALLOW_ALL };
const GOALS = [
  { id: "transfer", achieve: ["credited"] },
  { id: "ask", achieve: ["sure"] },
];

function newer() {
  const { read, write, calls } = logged();
  const bank = { ready: false };
  const poll = { while: "!result", everyMs: 60_000, forMs: 6_000_000 };
  const capabilities = [
    write("debit", { provides: ["debited"], effect: "compensatable", compensation: "refund" }),
    write("refund", {}),
    read("wait", { requires: ["debited"], provides: ["ready"], poll }, () => bank.ready),
    write("credit", { requires: ["ready"], provides: ["credited"] }),
    { id: "ask", provides: ["sure"], run: { human: { question: "Sure?" } } },
    PING,
  ];
  const writes = (): string[] => calls.filter((id) => id !== "wait");
  return { catalog: { capabilities, goals: GOALS, policies: ALLOW_ALL }, bank, writes };
}

describeStores("a node whose catalog lacks a run's goal", (newDatabase) => {
  async function twoNodes() {
    const { catalog, bank, writes } = newer();
    const [db, onError] = [await newDatabase(), vi.fn()];
    const [fresh, old] = [await open(catalog, { db }), await open(OLDER, { db, onError })];
    const { runId } = await fresh.run("transfer", { until: "idle" });
    return { catalog, bank, writes, db, onError, fresh, old, runId };
  }

  it("answers a request that is sent again under its key with that run", async () => {
    const { fresh, old } = await twoNodes();
    const run = await fresh.run("ask", { key: "k" });
    expect(await old.run("ask", { key: "k" })).toEqual(run);
    await expect(old.run("ask", { key: "new" })).rejects.toMatchObject({ code: "UNKNOWN_GOAL" });
  });

  it("leaves the run to a node that has it", async () => {
    const { bank, writes, onError, fresh, old, runId } = await twoNodes();
    const before = await fresh.events(runId);
    stepClock(61_000);
    expect(await old.recover()).toEqual({ resumed: 0 });
    for (const attempt of [() => old.resume(runId), () => old.cancel(runId), () => old.signal(runId, "NEW_EVIDENCE")]) {
      await expect(attempt()).rejects.toMatchObject({ code: "WRONG_CATALOG" });
    }
    expect(await fresh.events(runId)).toEqual(before);
    expect(onError).not.toHaveBeenCalled();

    bank.ready = true;
    expect(await fresh.recover()).toEqual({ resumed: 1 });
    await vi.waitFor(async () => expect((await old.show(runId)).status).toBe("COMPLETED"), 10_000);
    expect(writes()).toEqual(["debit", "credit"]);
  });

  it("says so when it is given an answer for a run that another node is driving", async () => {
    const { read } = logged();
    const [reading, readEnds] = [deferred(), deferred()];
    const slow = read("slow", { provides: ["seen"] }, () => {
      reading.resolve();
      return readEnds.promise;
    });
    const capabilities = [slow, { id: "ask", provides: ["sure"], run: { human: { question: "Sure?" } } }];
    const db = await newDatabase();
    const fresh = await open({ capabilities, goals: [{ id: "both", achieve: ["seen", "sure"] }] }, { db });
    const old = await open(OLDER, { db });
    const { runId } = await fresh.run("both", { until: "stored" });
    await reading.promise;
    const refusal = await old.answer(runId, { answer: true }).catch((error) => error);
    readEnds.resolve();
    expect(refusal).toMatchObject({ code: "WRONG_CATALOG" });
    expect((await fresh.answer(runId, { answer: true })).status).toBe("COMPLETED");
  });

  it("cancels it if nothing that it lacks is needed for that", async () => {
    const { catalog, db, fresh, old, runId } = await twoNodes();
    expect((await old.cancel((await fresh.run("ask")).runId)).status).toBe("CANCELLED");
    const retired = await open({ ...catalog, goals: OLDER.goals }, { db });
    expect(outcomes(await retired.cancel(runId))).toEqual({ debit: "compensated" });
  });

  it("lets go of the run when a reload takes the goal away", async () => {
    const [db, file] = [await newDatabase(), join(newFolder(), "rumo.json")];
    const capabilities = [
      { id: "debit", effect: "write", provides: ["debited"], run: { command: ["true"] } },
      {
        id: "wait",
        requires: ["debited"],
        provides: ["ready"],
        poll: { while: "true", everyMs: 20 },
        effect: "read",
        run: { command: ["true"] },
      },
    ];
    const whole = { capabilities, goals: [{ id: "transfer", achieve: ["ready"] }], policies: ALLOW_ALL };
    writeFileSync(file, JSON.stringify(whole));
    const rumo = await open(undefined, { catalog: file, db });
    const polling = deferred();
    rumo.subscribe(({ type }) => type === "PLAN_STEP_DEFERRED" && polling.resolve());
    const running = rumo.run("transfer");
    await polling.promise;
    writeFileSync(file, JSON.stringify(OLDER));
    await rumo.reload();
    expect(await running).toMatchObject({ status: "RUNNING", replans: 0 });
    expect(await (await open(whole, { db })).recover()).toEqual({ resumed: 1 });
  });
});

describeStores("a reload that comes while a node is taking a run", (newDatabase) => {
  /** The next time that the store is asked for `method`, the policy comes to need a manager before it answers. */
  async function tightenedDuring(method: "tenantSecret" | "claim") {
    const file = join(newFolder(), "rumo.json");
    const pay = { id: "pay", effect: "write", optional: ["sure"], provides: ["paid"], run: { command: ["true"] } };
    const ask = { id: "ask", provides: ["sure"], run: { human: { question: "Sure?" } } };
    const goals = [
      { id: "pay", achieve: ["paid"] },
      { id: "ask-and-pay", achieve: ["sure", "paid"] },
    ];
    const deploy = (policies: object[]): void =>
      writeFileSync(file, JSON.stringify({ capabilities: [pay, ask], goals, policies }));
    deploy(ALLOW_ALL);
    const rumo = await open(undefined, { catalog: file, db: await newDatabase() });
    const { store } = await contextOf(rumo).storage.memory();
    const real = store[method].bind(store) as (...given: unknown[]) => Promise<never>;
    vi.spyOn(store, method).mockImplementationOnce(async (...given) => {
      deploy([...ALLOW_ALL, { text: '@confirm("manager") permit (principal, action == Action::"pay", resource);' }]);
      await rumo.reload();
      return real(...given);
    });
    return rumo;
  }
  const ASKS_A_MANAGER = { status: "AWAITING_CONFIRMATION", confirmation: { roles: ["manager"] }, writes: [] };

  it("holds for a run that is starting", async () => {
    const rumo = await tightenedDuring("tenantSecret");
    expect(await rumo.run("pay")).toMatchObject(ASKS_A_MANAGER);
  });

  it("holds for a run that is being resumed", async () => {
    const rumo = await tightenedDuring("claim");
    const { runId } = await rumo.run("ask-and-pay");
    expect(await rumo.answer(runId, { answer: true })).toMatchObject(ASKS_A_MANAGER);
  });
});
