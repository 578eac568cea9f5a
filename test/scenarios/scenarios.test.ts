import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { type HandlerContext, Refused } from "../../src/index.js";
import { Permits } from "../flow/permits.js";
import {
  ALLOW_ALL,
  AT_ONCE,
  approve,
  deferred,
  fail,
  logged,
  outcomes,
  REQUESTER,
  reset,
  SUPERVISED,
  SUPERVISOR,
} from "../runs/harness.js";
import { describeEngines } from "./engines.js";

const MAIN = [{ id: "main", achieve: ["done"] }];

/** Reads a price, holds the money and pays it. The hold can be undone. */
function payment(policies: object[] | undefined, pay?: () => unknown, payFields: object = {}) {
  const log = logged();
  const world = { price: 10 };
  const capabilities = [
    log.read("quote", { provides: ["price"] }, () => world.price),
    log.write("hold", { requires: ["price"], provides: ["held"], compensation: "unhold" }),
    log.write("unhold", {}),
    log.write("pay", { requires: ["price", "held"], provides: ["done"], retry: AT_ONCE, ...payFields }, pay),
  ];
  const writes = (): string[] => log.calls.filter((id) => id !== "quote");
  const constraints = [{ id: "affordable", before: "hold", expression: "facts.price < 100" }];
  return { ...log, world, writes, catalog: { capabilities, constraints, goals: MAIN, policies } };
}

function exporting(everyMs: number) {
  const log = logged();
  const poll = { while: "!result.ready", everyMs, forMs: 7_200_000 };
  const capabilities = [
    log.write("start", { provides: ["job"], compensation: "undo" }),
    log.write("undo", {}),
    log.read("await", { requires: ["job"], provides: ["done"], poll }, () => ({ ready: log.count("await") >= 3 })),
  ];
  return { ...log, catalog: { capabilities, goals: MAIN, policies: ALLOW_ALL } };
}

describeEngines("a run", (open) => {
  it("writes once, and only after the right person confirms", async () => {
    const { catalog, writes, count } = payment(SUPERVISED);
    const rumo = await open(catalog);
    const asked = await rumo.run("main", { ...REQUESTER, yes: true, key: "k" });
    expect(asked).toMatchObject({ status: "AWAITING_CONFIRMATION", confirmation: { roles: ["supervisor"] } });
    await expect(approve(rumo, asked, REQUESTER)).rejects.toMatchObject({ code: "NOT_AUTHORISED" });
    expect(writes()).toEqual([]);

    const attempts = await Promise.allSettled([approve(rumo, asked), approve(rumo, asked)]);
    expect(attempts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(await rumo.run("main", { ...REQUESTER, key: "k" })).toMatchObject({
      runId: asked.runId,
      status: "COMPLETED",
    });
    expect([writes(), count("quote")]).toEqual([["hold", "pay"], 2]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true, runs: 1 });
  });

  it("writes nothing when it is rejected, or when a guard has stopped holding during the wait", async () => {
    const { catalog, writes, world } = payment(SUPERVISED);
    const rumo = await open(catalog);
    const asked = await rumo.run("main", REQUESTER);
    const other = await rumo.run("main", REQUESTER);
    world.price = 500;
    expect(await approve(rumo, asked)).toMatchObject({ status: "FAILED", error: { constraintId: "affordable" } });
    expect((await rumo.reject(other.runId, SUPERVISOR)).error?.code).toBe("CONFIRMATION_REJECTED");
    expect(writes()).toEqual([]);
  });

  it("takes two approvals, one straight after the other", async () => {
    const audited = { text: '@confirm("auditor") permit (principal, action == Action::"pay", resource);' };
    const { catalog, writes } = payment([...SUPERVISED, audited]);
    const rumo = await open(catalog);
    const asked = await rumo.run("main", REQUESTER);
    expect((await approve(rumo, asked)).status).toBe("AWAITING_CONFIRMATION");
    expect((await approve(rumo, asked, { user: "caio", roles: ["auditor"] })).status).toBe("COMPLETED");
    expect(writes()).toEqual(["hold", "pay"]);
  });

  it("takes `yes` for a bare confirmation, at its start or later", async () => {
    const { catalog, writes } = payment(undefined, reset);
    const rumo = await open(catalog);
    const { status } = await rumo.run("main", { yes: true });
    expect([status, writes()]).toEqual(["REQUIRES_REVIEW", ["hold", "pay"]]);
    const asked = await rumo.run("main");
    expect(asked.status).toBe("AWAITING_CONFIRMATION");
    expect((await rumo.resume(asked.runId, { yes: true })).status).toBe("REQUIRES_REVIEW");
    expect(writes()).toEqual(["hold", "pay", "hold", "pay"]);
  });

  it("replans around a read that fails, and on a signal", async () => {
    const { read, write, calls } = logged();
    const capabilities = [
      read("fast", { provides: ["price"], latencyMs: 1, retry: { attempts: 1 } }, () => fail("down")),
      read("middling", { provides: ["price"], latencyMs: 50 }, () => 10),
      write("wire", { requires: ["price"], provides: ["done"], latencyMs: 1 }),
      write("cheque", { requires: ["price"], provides: ["done"], latencyMs: 900, fallbackFor: ["wire"] }),
    ];
    const rumo = await open({ capabilities, goals: MAIN, policies: SUPERVISED });
    const asked = await rumo.run("main", REQUESTER);
    expect([asked.replans, calls]).toEqual([1, ["fast", "middling"]]);

    const changed = await rumo.signal(asked.runId, "CAPABILITY_UNAVAILABLE", { ...REQUESTER, capability: "wire" });
    await expect(approve(rumo, asked)).rejects.toMatchObject({ code: "STALE_CONFIRMATION" });
    const run = await approve(rumo, changed);
    expect([run.status, run.replans, outcomes(run)]).toEqual(["COMPLETED", 2, { cheque: "applied" }]);
  });

  it.each([
    ["applied", ["hold", "pay"]],
    ["retry", ["hold", "pay", "pay"]],
  ] as const)("leaves a write in doubt to a reviewer, who says %s", async (decision, expected) => {
    let sent = 0;
    const { catalog, writes } = payment(SUPERVISED, () => ++sent > 1 || reset());
    const rumo = await open(catalog);
    const { runId, error } = await approve(rumo, await rumo.run("main", REQUESTER));
    expect(error?.code).toBe("WRITE_IN_DOUBT");
    expect([(await rumo.resume(runId)).status, sent]).toEqual(["REQUIRES_REVIEW", 1]);
    const run = await rumo.settle(runId, { ...SUPERVISOR, decision, reason: "I asked the bank." });
    expect([run.status, writes()]).toEqual(["COMPLETED", expected]);
  });

  it("undoes its earlier writes when a later one is refused", async () => {
    const { catalog, writes } = payment(ALLOW_ALL, () => {
      throw new Refused("No funds.");
    });
    const run = await (await open(catalog)).run("main");
    expect([run.status, outcomes(run)]).toEqual(["FAILED", { hold: "compensated" }]);
    expect(writes()).toEqual(["hold", "pay", "unhold"]);
  });

  it("is cancelled in the middle of a read, and undoes its write", async () => {
    const { read, write, calls } = logged();
    const reading = deferred();
    const hang = (_input: unknown, { signal }: HandlerContext): Promise<void> => {
      reading.resolve();
      return sleep(600_000, undefined, { signal });
    };
    const capabilities = [
      write("hold", { provides: ["held"], compensation: "unhold" }),
      write("unhold", {}),
      read("look", { requires: ["held"], provides: ["seen"], timeoutMs: 600_000 }, hang),
      write("pay", { requires: ["seen"], provides: ["done"] }),
    ];
    const rumo = await open({ capabilities, goals: MAIN, policies: ALLOW_ALL });
    const { runId } = await rumo.run("main", { until: "stored" });
    await reading.promise;
    expect([(await rumo.cancel(runId)).status, calls]).toEqual(["CANCELLED", ["hold", "look", "unhold"]]);
  });

  it("polls until the job is ready", async () => {
    const { catalog, calls } = exporting(300);
    expect((await (await open(catalog)).run("main")).status).toBe("COMPLETED");
    expect(calls).toEqual(["start", "await", "await", "await"]);
  });

  it("sleeps for an hour, does not poll early, and is cancelled asleep", async () => {
    const { catalog, calls } = exporting(3_600_000);
    const rumo = await open(catalog);
    const { runId, wakeAt } = await rumo.run("main", { until: "idle" });
    expect(wakeAt).toBeDefined();
    expect((await rumo.resume(runId, { until: "idle" })).wakeAt).toBe(wakeAt);
    expect([(await rumo.cancel(runId)).status, calls]).toEqual(["CANCELLED", ["start", "await", "undo"]]);
  });

  it("waits for an answer that fits", async () => {
    const { write, inputs } = logged();
    const capabilities = [
      { id: "ask", provides: ["seats"], run: { human: { question: "How many?", schema: { type: "integer" } } } },
      write("buy", { requires: ["seats"], provides: ["done"] }),
    ];
    const rumo = await open({ capabilities, goals: MAIN, policies: ALLOW_ALL });
    const { runId, questions } = await rumo.run("main");
    expect(questions?.[0]?.question).toBe("How many?");
    await expect(rumo.answer(runId, { answer: "many" })).rejects.toMatchObject({ kind: "invalid" });
    expect((await rumo.answer(runId, { answer: 3 })).status).toBe("COMPLETED");
    expect(inputs.buy).toEqual([{ seats: 3 }]);
  });

  it("confirms a list once, and diverts the item that is refused", async () => {
    const permits = new Permits(5);
    permits.ineligible.add(2);
    const rumo = await open(permits.catalog());
    const run = await approve(rumo, await rumo.run("all"));
    expect(run.totals).toMatchObject({ items: 5, completed: 4, diverted: 1 });
    expect([permits.released.toSorted(), permits.queued]).toEqual([[0, 1, 3, 4], [2]]);
  });

  it("keeps an approval through a pause, and is then judged by a total", async () => {
    const { catalog, writes } = payment(SUPERVISED);
    const constraints = [{ id: "once", before: "hold", expression: "totals.held <= 1" }];
    const rumo = await open({ ...catalog, constraints, totals: [{ id: "held", of: "hold" }] });
    const asked = [await rumo.run("main", REQUESTER), await rumo.run("main", REQUESTER)];
    await rumo.pause({ reason: "An incident", roles: ["admin"] });
    for (const run of asked) expect((await approve(rumo, run)).status).toBe("PAUSED");
    expect(writes()).toEqual([]);
    await rumo.unpause({ roles: ["admin"] });
    const ended = await Promise.all(asked.map(({ runId }) => rumo.wait(runId)));
    expect([ended.map(({ status }) => status).sort(), writes()]).toEqual([
      ["COMPLETED", "FAILED"],
      ["hold", "pay"],
    ]);
  });

  it("shares a pool with other runs", async () => {
    const busy = { now: 0, most: 0 };
    const full = deferred();
    const press = async (): Promise<boolean> => {
      busy.most = Math.max(busy.most, ++busy.now);
      if (busy.now === 2) full.resolve();
      await full.promise;
      await sleep(100);
      return busy.now-- > 0;
    };
    const capabilities = [{ id: "press", provides: ["done"], uses: { presses: 1 }, run: press }];
    const pools = [{ id: "presses", capacity: 2 }];
    const rumo = await open({ capabilities, pools, goals: MAIN, policies: ALLOW_ALL });
    const runs = await Promise.all(Array.from({ length: 8 }, () => rumo.run("main")));
    expect([runs.map(({ status }) => status), busy.most]).toEqual([Array(8).fill("COMPLETED"), 2]);
  });
});
