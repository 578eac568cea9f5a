import { describe, expect, it } from "vitest";
import { Refused } from "../../src/index.js";
import { Permits, range, sorted } from "./permits.js";
import { approve, open, READS } from "./support.js";

const WRITES = 'permit (principal, action, resource) when { context.effect != "read" };';
const unavailable = (): Error => Object.assign(new Error("Unavailable"), { status: 503 });
const QUICK_RETRY = { baseDelayMs: 1 };

describe("the size of a batch", () => {
  it.each([
    { batch: 40, sizes: [40, 40, 40] },
    { batch: 500, sizes: [100, 20] },
    { batch: undefined, sizes: [100, 20] },
  ])("is the lesser of the goal's $batch and the capability's 100", async ({ batch, sizes }) => {
    const permits = new Permits(120);
    await (await open(permits.catalog({ each: { batch } }))).run("all", { yes: true });
    expect(permits.sizes).toEqual(sizes);
  });

  it("shrinks to what policy allows, with no more calls than that takes", async () => {
    const permits = new Permits(12);
    const text = `${READS} ${WRITES} forbid (principal, action, resource) when { context.records > 3 };`;
    await (await open(permits.catalog({ catalog: { policies: [{ text }] } }))).run("all");
    expect(permits.sizes).toEqual([3, 3, 3, 3]);
    expect(sorted(permits.released)).toEqual(range(12));
  });

  it("asks for the role that policy wants for a batch of that size", async () => {
    const permits = new Permits(7);
    const text = `${READS} ${WRITES} @confirm("manager") permit (principal, action, resource) when { context.records > 3 };`;
    const rumo = await open(permits.catalog({ catalog: { policies: [{ text }] } }));
    const asked = await rumo.run("all");
    expect(asked.confirmation?.roles).toEqual(["manager"]);
    await approve(rumo, asked, "manager");
    expect(permits.sizes).toEqual([5, 2]);
  });

  it.each([
    { limits: { blastRadius: { records: 6 } }, code: "BLAST_RADIUS_EXCEEDED" },
    { limits: { blastRadius: { entities: 6 } }, code: "BLAST_RADIUS_EXCEEDED" },
    { constraints: [{ id: "small", expression: "plan.blastRadius.records <= 6" }], code: "CONSTRAINT_VIOLATED" },
  ])("never takes a run past its blast radius: %j", async ({ code, ...catalog }) => {
    const within = new Permits(6);
    expect((await (await open(within.catalog({ catalog }))).run("all", { yes: true })).status).toBe("COMPLETED");
    const beyond = new Permits(7);
    const rumo = await open(beyond.catalog({ catalog }));
    const run = await rumo.run("all", { yes: true });
    expect((await rumo.decisions({ decision: "DENIED" })).decisions).toHaveLength(7);
    expect(await rumo.replay()).toMatchObject({ judged: 7, changed: [] });
    expect(run).toMatchObject({ status: "FAILED", error: { code } });
    expect(beyond.batches).toEqual([]);
  });

  it("is stated in the plan", async () => {
    const { explanation } = await (await open(new Permits(0).catalog())).plan("all");
    expect(JSON.stringify(explanation)).toContain("release goes in batches of up to 5.");
  });

  it("is one for a goal that has no list", async () => {
    const permits = new Permits(0);
    await (await open(permits.catalog())).run("one", { input: { permitId: 4 }, yes: true });
    expect(permits.batches).toEqual([[4]]);
  });
});

describe("a batch that goes wrong", () => {
  it("fails only the items that were refused", async () => {
    const permits = new Permits(5);
    permits.answer = (ids) => ids.map((id) => (id === 2 ? { error: "Locked" } : permits.apply([id])[0]));
    const run = await (await open(permits.catalog())).run("all", { yes: true });
    expect(run).toMatchObject({
      status: "FAILED",
      error: { code: "ITEMS_FAILED" },
      totals: { completed: 4, failed: 1 },
    });
    expect(run.items?.[2]?.error?.message).toContain("Locked");
    expect(permits).toMatchObject({ sizes: [5], released: [0, 1, 3, 4] });
  });

  it("sends again only the items that met a passing fault, under their own keys", async () => {
    const permits = new Permits(5);
    const fails = (id: number): boolean => permits.batches.length === 1 && id % 2 === 1;
    permits.answer = (ids) => ids.map((id) => (fails(id) ? { error: "Busy", status: 503 } : permits.apply([id])[0]));
    const catalog = permits.catalog({ release: { idempotent: true, retry: QUICK_RETRY } });
    expect((await (await open(catalog)).run("all", { yes: true })).status).toBe("COMPLETED");
    expect(permits.batches).toEqual([range(5), [1, 3]]);
    expect(permits.keys[1]).toEqual([permits.keys[0]?.[1], permits.keys[0]?.[3]]);
  });

  it("sends an idempotent batch again as it was, also through a pool", async () => {
    const permits = new Permits(12);
    permits.answer = (ids) => (permits.batches.length <= 2 ? Promise.reject(unavailable()) : permits.apply(ids));
    const release = { idempotent: true, retry: QUICK_RETRY, uses: { api: 1 } };
    const rumo = await open(permits.catalog({ release, catalog: { pools: [{ id: "api", capacity: 1 }] } }));
    expect((await rumo.run("all", { yes: true })).status).toBe("COMPLETED");
    expect(new Set(permits.keys.map(String)).size).toBe(3);
    expect(sorted(permits.released)).toEqual(range(12));
  });

  it("counts as one failure toward the circuit", async () => {
    const permits = new Permits(5);
    permits.answer = () => Promise.reject(Object.assign(new Error("Rolled back"), { status: 500 }));
    const rumo = await open(permits.catalog({ release: { effect: "transactional", retry: { attempts: 1 } } }));
    expect((await rumo.run("all", { yes: true })).totals).toMatchObject({ failed: 5 });
    permits.answer = (ids) => permits.apply(ids);
    expect((await rumo.run("all", { yes: true })).status).toBe("COMPLETED");
  });

  it("fails every item of a batch that is refused whole, and no other", async () => {
    const permits = new Permits(10);
    permits.answer = (ids) => (ids.includes(0) ? Promise.reject(new Refused("No")) : permits.apply(ids));
    const run = await (await open(permits.catalog())).run("all", { yes: true });
    expect(run.totals).toMatchObject({ failed: 5, completed: 5 });
  });

  it.each([
    ["too short", [{}], /1 .*5|5 .*1/],
    ["too long", range(6), /6 .*5|5 .*6/],
    ["not a list", { ok: true }, /list/],
  ])("leaves its items in doubt when the reply is %s, and sends none again", async (_, reply, message) => {
    const permits = new Permits(8);
    permits.answer = (ids) => [permits.apply(ids), reply][ids.includes(0) ? 1 : 0];
    const rumo = await open(permits.catalog());
    const run = await rumo.run("all", { yes: true });
    expect(run).toMatchObject({ status: "REQUIRES_REVIEW", totals: { review: 5, completed: 3 } });
    expect(run.error?.message).toMatch(message);
    const settled = await rumo.settle(run.runId, { decision: "applied", all: true, reason: "Seen in the system" });
    expect(settled.status).toBe("COMPLETED");
    expect(permits.sizes).toEqual([5, 3]);
  });

  it("lets each item's check decide, and sends again only what a person says was not applied", async () => {
    const permits = new Permits(5);
    permits.answer = (ids) => permits.apply(ids.slice(0, 3));
    const rumo = await open(permits.catalog({ release: { verify: "check" } }));
    const run = await approve(rumo, await rumo.run("all"));
    expect(run.totals).toMatchObject({ completed: 3, review: 2 });
    const settled = await rumo.settle(run.runId, { decision: "retry", all: true, reason: "Not in the system" });
    expect(settled.status).toBe("COMPLETED");
    expect(permits).toMatchObject({ batches: [range(5), [3, 4]], released: range(5) });
  });
});

describe("reads", () => {
  it("are batched too", async () => {
    const permits = new Permits(12);
    const sizes: number[] = [];
    const run = (inputs: { permitId: number }[]): object[] => {
      sizes.push(inputs.length);
      return inputs.map(({ permitId }) => ({ ok: permitId !== 7 }));
    };
    const asked = await (await open(permits.catalog({ get: { batch: { maxSize: 10, run } } }))).run("all");
    expect(sizes).toEqual([5, 5, 2]);
    expect(asked.confirmation?.writes.filter((write) => write.capabilityId === "queue")).toMatchObject([{ item: 7 }]);
  });
});
