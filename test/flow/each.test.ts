import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { Refused } from "../../src/index.js";
import { Permits, range, sorted } from "./permits.js";
import { approve, countEvents, latch, open, READS } from "./support.js";

describe("the confirmation", () => {
  it("lists every item in the list's order, whichever was read first", async () => {
    const permits = new Permits(6);
    permits.read = (id) => sleep(30 - id * 5, { ok: id !== 2 });
    const run = await (await open(permits.catalog())).run("all");
    const listed = run.confirmation?.writes.map((write) => `${write.capabilityId} ${write.input.permitId}`);
    expect(listed).toEqual(["release 0", "release 1", "queue 2", "release 3", "release 4", "release 5"]);
    expect(run.confirmation?.blastRadius).toEqual({ entities: 6, records: 6, tenants: 1, systems: 1 });
    expect(run.items?.[2]?.error?.message).toBe("2 is not eligible.");
    expect([...permits.released, ...permits.queued]).toEqual([]);
  });

  it("shows a sensitive input neither among the writes nor among the items", async () => {
    const permits = new Permits(0);
    permits.list = [{ id: "078-05-1120" }];
    const facts = ["permits", "permitId"].map((id) => ({ id, sensitive: true }));
    const rumo = await open(permits.catalog({ release: { resource: undefined }, catalog: { facts } }));
    const asked = await rumo.run("all");
    expect(asked.items?.[0]?.input).toEqual({ permitId: "[sensitive]" });
    expect(JSON.stringify([asked, await approve(rumo, asked)])).not.toContain("078-05-1120");
    expect(permits.released).toEqual(["078-05-1120"]);
  });

  it("is foreseen by a simulation, with the items that would be refused", async () => {
    const permits = new Permits(3);
    permits.ineligible.add(1);
    const { verdict, items } = await (await open(permits.catalog())).simulate("all");
    expect(verdict).toBe("WOULD_ASK");
    expect(items?.map((item) => item.error?.message)).toEqual([undefined, "1 is not eligible.", undefined]);
    expect([...permits.released, ...permits.queued]).toEqual([]);
  });

  it("keeps the first of two approvals", async () => {
    const permits = new Permits(6);
    permits.read = (id) => sleep(30 - id * 5, { ok: id !== 2 });
    const text = `${READS} @confirm("a") permit (principal, action, resource) when { context.effect != "read" };
      @confirm("b") permit (principal, action == Action::"release", resource);`;
    const rumo = await open(permits.catalog({ catalog: { policies: [{ text }] } }));
    const asked = await rumo.run("all");
    await approve(rumo, asked, "a");
    expect((await approve(rumo, asked, "b")).totals).toMatchObject({ completed: 5, diverted: 1 });
  });

  it("does not cover an item that appears later", async () => {
    const permits = new Permits(3);
    const rumo = await open(permits.catalog());
    const asked = await rumo.run("all");
    permits.list = range(5).map((id) => ({ id }));
    expect((await approve(rumo, asked)).totals).toMatchObject({ items: 3, completed: 3 });
    expect(permits.released).toEqual([0, 1, 2]);
  });

  it("does not cover an item that becomes eligible later", async () => {
    const permits = new Permits(3);
    permits.ineligible.add(1);
    const rumo = await open(permits.catalog());
    const asked = await rumo.run("all");
    permits.ineligible.clear();
    await approve(rumo, asked);
    expect(permits).toMatchObject({ released: [0, 2], queued: [1] });
  });

  it("does not let a batch carry an item whose guard fails when it is read again", async () => {
    const permits = new Permits(11);
    const rumo = await open(permits.catalog());
    const asked = await rumo.run("all");
    permits.ineligible.add(3);
    const again = await approve(rumo, asked);
    expect(permits.batches).toEqual([
      [0, 1, 2, 4, 5],
      [6, 7, 8, 9, 10],
    ]);
    // Nobody has approved its other goal.
    expect(again.confirmation?.writes).toMatchObject([{ capabilityId: "queue", input: { permitId: 3 } }]);
    expect((await approve(rumo, again)).totals).toMatchObject({ completed: 10, diverted: 1 });
  });
});

describe("bad input", () => {
  it("completes an empty list without asking", async () => {
    const run = await (await open(new Permits(0).catalog())).run("all");
    expect(run).toMatchObject({ status: "COMPLETED", items: [], totals: { items: 0 } });
  });

  it("folds items that give the same inputs", async () => {
    const permits = new Permits(0);
    permits.list = [{ id: 1 }, { id: 2 }, { id: 1, seenAgain: true }, { id: 1 }];
    const run = await (await open(permits.catalog())).run("all", { yes: true });
    expect(run.totals).toEqual({ items: 2, duplicates: 2, completed: 2 });
    expect(permits.released).toEqual([1, 2]);
  });

  it.each([
    [{ 0: { id: 1 } }, "but it is an object"],
    ["1,2", "but it is a string"],
    [null, "but it is null"],
    [[{ id: 1 }, { name: "x" }], 'Item 1 of "permits" gives no "permitId"'],
    [[{ id: 1 }, null], 'Item 1 of "permits" gives no "permitId"'],
    [range(4).map((id) => ({ id })), "limits.maxItems is 3"],
  ])("fails on the list %j, before any write", async (list, message) => {
    const permits = new Permits(0);
    permits.list = list;
    const run = await (await open(permits.catalog({ catalog: { limits: { maxItems: 3 } } }))).run("all", { yes: true });
    expect(run).toMatchObject({ status: "FAILED", error: { code: "INVALID_ITEMS" } });
    expect(run.error?.message).toContain(message);
    expect(permits.batches).toEqual([]);
  });
});

describe("each item has its own outcome", () => {
  it("leaves a refused item alone when there is no else", async () => {
    const permits = new Permits(3);
    permits.ineligible.add(1);
    const run = await (await open(permits.catalog({ each: { else: undefined } }))).run("all", { yes: true });
    expect(run.status).toBe("COMPLETED");
    expect(run.items?.map((item) => item.outcome)).toEqual(["completed", "refused", "completed"]);
  });

  it("gives the else goal to an item that policy refuses", async () => {
    const permits = new Permits(3);
    const text =
      'permit (principal, action, resource); forbid (principal, action == Action::"release", resource == Resource::"permit/1");';
    await (await open(permits.catalog({ catalog: { policies: [{ text }] } }))).run("all");
    expect(permits).toMatchObject({ released: [0, 2], queued: [1] });
  });

  it("gives the else goal to an item whose read policy refuses", async () => {
    const permits = new Permits(3);
    const text = `permit (principal, action, resource);
      forbid (principal, action == Action::"get", resource == Resource::"permit/1");`;
    const run = await (await open(permits.catalog({ catalog: { policies: [{ text }] } }))).run("all");
    expect(run.items?.[1]).toMatchObject({ outcome: "diverted", error: { code: "POLICY_DENIED" } });
    expect(permits).toMatchObject({ released: [0, 2], queued: [1] });
  });

  it("gives the else goal to an item that is refused on a second source", async () => {
    const permits = new Permits(2);
    permits.read = () => Promise.reject(new Refused("Retired"));
    const run = ({ permitId }: { permitId: number }): object => ({ ok: permitId === 0 });
    const more = [{ id: "archive", effect: "read", requires: ["permitId"], provides: ["permit"], cost: 9, run }];
    await (await open(permits.catalog({ more }))).run("all", { yes: true });
    expect(permits).toMatchObject({ released: [0], queued: [1] });
  });

  it("takes its own side of a branch, and the else goal if none applies", async () => {
    const permits = new Permits(6);
    permits.read = (id) => ({ ok: true, kind: id % 3 });
    const more = [{ id: "waive", provides: ["released"], when: "facts.permit.kind == 1", run: () => true }];
    const rumo = await open(permits.catalog({ more, release: { when: "facts.permit.kind == 0" } }));
    const run = await approve(rumo, await rumo.run("all"));
    expect(run).toMatchObject({ replans: 0, totals: { completed: 4, diverted: 2 } });
    expect(permits).toMatchObject({ batches: [[0, 3]], queued: [2, 5] });
  });

  it("hands a refused item to a person without holding up the rest", async () => {
    const permits = new Permits(3);
    permits.ineligible.add(1);
    const more = [{ id: "ask", provides: ["answered"], run: { human: "What about ${facts.permitId}?" } }];
    const rumo = await open(permits.catalog({ more, otherwise: { achieve: ["answered"] } }));
    const waiting = await approve(rumo, await rumo.run("all"));
    expect(waiting).toMatchObject({ status: "WAITING_HUMAN", questions: [{ question: "What about 1?" }] });
    expect(permits.released).toEqual([0, 2]);
    expect((await rumo.answer(waiting.runId, { answer: "Leave it" })).status).toBe("COMPLETED");
  });

  it("carries on past an item that cannot be read, and one that cannot be judged", async () => {
    const permits = new Permits(4);
    permits.read = (id) => {
      if (id === 1) throw new Refused("Gone");
      return id === 2 ? {} : { ok: true };
    };
    const rumo = await open(permits.catalog());
    const run = await approve(rumo, await rumo.run("all"));
    expect(run.status).toBe("REQUIRES_REVIEW");
    expect(run.items?.map((item) => item.outcome)).toEqual(["completed", "failed", "review", "completed"]);
    const settled = await rumo.settle(run.runId, { decision: "abandon", item: 2, reason: "No such field" });
    expect(settled.status).toBe("FAILED");
    expect(permits.released).toEqual([0, 3]);
  });

  it("does not let some items' outage take the capability from the others", async () => {
    const permits = new Permits(12);
    permits.read = (id) => {
      if (id < 6) throw Object.assign(new Error("Shard down"), { status: 503 });
      return sleep(50, { ok: id !== 11 });
    };
    const run = await (await open(permits.catalog({ get: { retry: { attempts: 1 } } }))).run("all", { yes: true });
    expect(run.totals).toMatchObject({ failed: 6, completed: 5, diverted: 1 });
  });

  it("skips the items that are done already, and takes a list from the caller", async () => {
    const permits = new Permits(0);
    const each = { in: "ids", with: { permitId: "item" }, goal: "one" };
    const goals = [
      { id: "all", inputs: ["ids"], each },
      { id: "one", inputs: ["permitId"], achieve: ["released"] },
    ];
    const rumo = await open(permits.catalog({ release: { skipWhen: "facts.permitId == 8" }, catalog: { goals } }));
    const asked = await rumo.run("all", { input: { ids: [7, 8, 9] } });
    expect(asked.confirmation?.writes).toHaveLength(2);
    expect((await approve(rumo, asked)).totals).toMatchObject({ completed: 3 });
    expect(permits.batches).toEqual([[7, 9]]);
  });
});

describe("stopping", () => {
  it.each(["reject", "cancel"] as const)("%s at the confirmation writes nothing", async (action) => {
    const permits = new Permits(4);
    permits.ineligible.add(1);
    const rumo = await open(permits.catalog());
    const run = await rumo[action]((await rumo.run("all")).runId);
    expect(run).toMatchObject({ status: "CANCELLED", totals: { cancelled: 4 }, writes: [] });
    expect([...permits.released, ...permits.queued]).toEqual([]);
  });

  it("lets the batch in flight end, sends no other, and undoes what was written", async () => {
    const permits = new Permits(15);
    const [inSecond, proceed] = [latch(), latch()];
    permits.answer = async (ids) => {
      if (permits.batches.length === 2) inSecond.open();
      if (permits.batches.length === 2) await proceed.opened;
      return permits.apply(ids);
    };
    const release = { uses: { api: 1 }, effect: "compensatable", compensation: "unrelease" };
    const rumo = await open(permits.catalog({ release, catalog: { pools: [{ id: "api", capacity: 1 }] } }));
    const asked = await rumo.run("all");
    const running = approve(rumo, asked);
    await inSecond.opened;
    await rumo.cancel(asked.runId, { until: "stored" });
    proceed.open();
    const run = await running;
    expect(run.status).toBe("CANCELLED");
    expect(permits.sizes).toEqual([5, 5]);
    expect(run.writes.map((write) => write.outcome)).toEqual(range(10).map(() => "compensated"));
    expect(permits.released).toEqual([]);
  });

  it("does not undo the approved items when the confirmation of a straggler is rejected", async () => {
    const permits = new Permits(4);
    const rumo = await open(permits.catalog({ release: { effect: "compensatable", compensation: "unrelease" } }));
    const asked = await rumo.run("all");
    permits.ineligible.add(3);
    const run = await rumo.reject((await approve(rumo, asked)).runId);
    expect(run.totals).toMatchObject({ completed: 3, cancelled: 1 });
    expect(permits).toMatchObject({ released: [0, 1, 2], queued: [] });
  });
});

describe("sharing", () => {
  it.each([
    { catalog: { pools: [{ id: "api", capacity: 3 }] }, get: { uses: { api: 1 } }, most: 3 },
    { catalog: { limits: { maxConcurrentItems: 4 } }, get: {}, most: 4 },
  ])("assesses $most items at a time", async ({ most, ...changes }) => {
    const permits = new Permits(20);
    const inFlight = { now: 0, most: 0 };
    const full = latch();
    permits.read = async () => {
      inFlight.most = Math.max(inFlight.most, ++inFlight.now);
      if (inFlight.now === most) full.open();
      await full.opened.then(() => sleep(2));
      inFlight.now--;
      return { ok: true };
    };
    await (await open(permits.catalog(changes))).run("all", { yes: true });
    expect(inFlight.most).toBe(most);
    expect(permits.sizes).toEqual([5, 5, 5, 5]);
  });

  it("stops at a budget that all items share", async () => {
    const permits = new Permits(8);
    const catalog = { pools: [{ id: "quota", capacity: 6, kind: "budget" }] };
    const run = await (await open(permits.catalog({ release: { uses: { quota: 1 } }, catalog }))).run("all", {
      yes: true,
    });
    expect(run.totals).toMatchObject({ completed: 6, failed: 2 });
    expect(permits.released).toHaveLength(6);
  });

  it("judges items that share a resource one after another, each on what the last one left", async () => {
    const permits = new Permits(6);
    permits.read = () => ({ ok: permits.released.length < 4 });
    const shared = { resource: "site" };
    const rumo = await open(permits.catalog({ get: shared, release: shared, each: { else: undefined } }));
    const run = await approve(rumo, await rumo.run("all"));
    expect(permits.sizes).toEqual([1, 1, 1, 1]);
    expect(run.totals).toMatchObject({ completed: 4, refused: 2 });
    expect(await countEvents(rumo, run, "CONFIRMATION_REQUESTED")).toBe(1);
  });

  it.each([
    { name: "in batches", release: {} },
    { name: "one by one", release: { batch: undefined, run: () => true } },
  ])("reads a shared resource a few times for each item, not once for each pair: $name", async ({ release }) => {
    const permits = new Permits(30);
    let reads = 0;
    permits.read = () => ({ ok: ++reads > 0 });
    const shared = { resource: "site" };
    const rumo = await open(permits.catalog({ get: shared, release: { ...shared, ...release }, each: { batch: 30 } }));
    expect((await approve(rumo, await rumo.run("all"))).totals).toMatchObject({ completed: 30 });
    expect(reads).toBeLessThanOrEqual(3 * 30);
  });

  it("fills a batch with items from different resources, however the list is grouped", async () => {
    const permits = new Permits(25);
    const release = { resource: "site/${int(facts.permitId / 5)}" };
    await (await open(permits.catalog({ release }))).run("all", { yes: true });
    expect(permits.sizes).toEqual([5, 5, 5, 5, 5]);
  });

  it("releases each permit once when two runs take the same list", async () => {
    const permits = new Permits(10);
    permits.read = (id) => ({ ok: !permits.released.includes(id) });
    permits.answer = (ids) => sleep(5).then(() => permits.apply(ids));
    const rumo = await open(permits.catalog({ each: { else: undefined } }));
    const asked = [await rumo.run("all"), await rumo.run("all")];
    await Promise.all(asked.map((run) => approve(rumo, run)));
    expect(sorted(permits.released)).toEqual(range(10));
  });
});
