import { describe, expect, it } from "vitest";
import { Refused } from "../../src/index.js";
import { approve, logged, open, REQUESTER, SUPERVISED, SUPERVISOR } from "../runs/harness.js";

const FROM_ITS_OWN_READ = { with: { id: "item.id" }, summary: "Refund ${facts.order.cents}" };
const FROM_THE_LIST = { with: { id: "item.id", cents: "item.cents" }, summary: "Refund ${facts.cents}" };
const WHOLE_ENTRY = { with: { id: "item.id", entry: "item" }, summary: "Refund ${facts.entry.cents}" };

function shop(shape: { with: object; summary: string }, more: { each?: object; goal?: object } = {}) {
  const log = logged();
  const orders = ["a", "b", "c"].map((id) => ({ id, cents: 5, views: 0 }));
  const world = { orders, isDown: false };
  const list = () => {
    if (world.isDown) throw new Refused("Down.");
    return world.orders.map((order) => ({ ...order, views: order.views++ }));
  };
  const inputs = Object.keys(shape.with);
  const catalog = {
    capabilities: [
      log.read("list", { provides: ["orders"] }, list),
      log.read("get", { requires: ["id"], provides: ["order"] }, ({ id }) => ({ ...orders.find((o) => o.id === id) })),
      log.write("refund", { requires: ["id"], provides: ["refunded"], summary: shape.summary }),
    ],
    goals: [
      { id: "all", each: { in: "orders", with: shape.with, goal: "one", ...more.each }, ...more.goal },
      { id: "one", inputs, achieve: ["refunded"] },
    ],
    policies: SUPERVISED,
  };
  const refunded = () => (log.inputs.refund ?? []).map((input) => (input as { id: string }).id).sort();
  return { ...log, world, catalog, refunded };
}

describe("an item that changes while its list awaits confirmation", () => {
  it.each([
    ["its own read", FROM_ITS_OWN_READ, 1],
    ["the list", FROM_THE_LIST, 3],
    ["the whole entry", WHOLE_ENTRY, 3],
  ])("is asked for again alone, when its summary comes from %s", async (_from, shape, listings) => {
    const { catalog, world, refunded, count } = shop(shape);
    const rumo = await open(catalog);
    const run = await rumo.run("all", REQUESTER);
    world.orders.reverse().push({ id: "d", cents: 5, views: 0 });
    Object.assign(world.orders[1] ?? {}, { cents: 900 });
    const again = await approve(rumo, run);
    expect(again.confirmation?.writes).toMatchObject([{ item: 1, summary: "Refund 900" }]);
    expect(again.confirmation?.changes).toContain('refund (item 1): the summary was "Refund 5", and is "Refund 900".');
    expect(refunded()).toEqual(["a", "c"]);

    expect((await approve(rumo, again)).status).toBe("COMPLETED");
    expect([refunded(), count("list")]).toEqual([["a", "b", "c"], listings]);
    expect((await rumo.metrics()).findings).toEqual([]);
    expect((await rumo.auditVerify()).ok).toBe(true);
  });

  it("is named when it comes to need a role that another item needed already", async () => {
    const { catalog, world } = shop(FROM_ITS_OWN_READ);
    Object.assign(catalog.capabilities[2] ?? {}, { context: { cents: "facts.order.cents" } });
    const text = `permit (principal, action, resource);
      @confirm("supervisor") permit (principal, action == Action::"refund", resource) when { context.cents > 100 };`;
    const rumo = await open({ ...catalog, policies: [{ text }] });
    Object.assign(world.orders[0] ?? {}, { cents: 900 });
    const run = await rumo.run("all", REQUESTER);
    Object.assign(world.orders[1] ?? {}, { cents: 900 });
    const changes = (await approve(rumo, run)).confirmation?.changes;
    expect(changes?.filter((change) => change.includes("role"))).toEqual([
      'refund (item 1): it now needs the role "supervisor".',
    ]);
  });

  it("is judged by its guard on what the list now says", async () => {
    const { catalog, world, refunded } = shop({ ...FROM_THE_LIST, summary: "Refund" });
    const constraints = [{ id: "small", before: "refund", expression: "facts.cents < 100" }];
    const rumo = await open({ ...catalog, constraints });
    const run = await rumo.run("all", REQUESTER);
    Object.assign(world.orders[1] ?? {}, { cents: 900 });
    expect((await approve(rumo, run)).items?.[1]).toMatchObject({
      outcome: "refused",
      error: { constraintId: "small" },
    });
    expect(refunded()).toEqual(["a", "c"]);
  });

  it.each([
    ["has left the list", [] as number[]],
    ["cannot be told from another entry", [7, 8]],
  ])("is refused if it %s", async (_why, amounts) => {
    const { catalog, world, refunded } = shop(FROM_THE_LIST);
    const rumo = await open(catalog);
    const run = await rumo.run("all", REQUESTER);
    world.orders.splice(1, 1, ...amounts.map((cents) => ({ id: "b", cents, views: 0 })));
    expect((await approve(rumo, run)).items?.[1]).toMatchObject({ outcome: "refused", error: { code: "ITEM_GONE" } });
    expect(refunded()).toEqual(["a", "c"]);
  });

  it("is not written if the list cannot be read again", async () => {
    const { catalog, world, refunded } = shop(FROM_THE_LIST);
    const rumo = await open(catalog);
    const run = await rumo.run("all", REQUESTER);
    world.isDown = true;
    expect(await approve(rumo, run)).toMatchObject({ status: "FAILED", totals: { failed: 3 } });
    expect(refunded()).toEqual([]);
  });

  it("waits for one review of that, and goes on once the list is back", async () => {
    const { catalog, world, refunded } = shop(FROM_THE_LIST, { goal: { onFailure: "review" } });
    const rumo = await open(catalog);
    const run = await rumo.run("all", REQUESTER);
    world.isDown = true;
    expect((await approve(rumo, run)).reviews).toHaveLength(1);
    world.isDown = false;
    const settled = await rumo.settle(run.runId, { ...SUPERVISOR, decision: "retry", reason: "It is back" });
    expect([settled.status, refunded()]).toEqual(["COMPLETED", ["a", "b", "c"]]);
  });
});

describe("an entry with no `id`", () => {
  async function approvedAfter(taken: object, before: object, after: object) {
    const log = logged();
    let entry = before;
    const inputs = Object.keys(taken);
    const summary = inputs.includes("cents") ? "${facts.cents}" : "${facts.entry.cents}";
    const rumo = await open({
      capabilities: [
        log.read("list", { provides: ["entries"] }, () => [entry]),
        log.write("pay", { requires: inputs, provides: ["paid"], summary }),
      ],
      goals: [
        { id: "all", each: { in: "entries", with: taken, goal: "one" } },
        { id: "one", inputs, achieve: ["paid"] },
      ],
      policies: SUPERVISED,
    });
    const run = await rumo.run("all", REQUESTER);
    entry = { ...before, ...after };
    return { item: (await approve(rumo, run)).items?.[0], paid: log.inputs.pay ?? [] };
  }

  it("is found again by a field such as `sku`", async () => {
    const { item, paid } = await approvedAfter({ entry: "item" }, { sku: "s", cents: 5, views: 0 }, { views: 1 });
    expect([item?.outcome, paid.length]).toEqual(["completed", 1]);
  });

  it("is not taken for another that only shares its `customerId`", async () => {
    const taken = { customerId: "item.customerId", invoice: "item.invoice", cents: "item.cents" };
    const { item, paid } = await approvedAfter(
      taken,
      { customerId: "c", invoice: "I-1", cents: 5 },
      { invoice: "I-2" },
    );
    expect([item?.error?.code, item?.input.invoice, paid]).toEqual(["ITEM_GONE", "I-1", []]);
  });
});
