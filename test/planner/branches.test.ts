import { describe, expect, it } from "vitest";
import { chosen, plannerFor, printed, progressOf, selected, stepFor } from "./support.js";

const orders = await plannerFor({
  capabilities: [
    { id: "order.get", provides: ["order"] },
    { id: "customer.get", provides: ["customer"] },
    { id: "hold.place", provides: ["hold"], effect: "write" },
    {
      id: "cancel",
      requires: ["hold", "customer"],
      provides: ["closed"],
      effect: "write",
      when: 'facts.order.state == "open"',
    },
    {
      id: "return",
      requires: ["customer"],
      provides: ["closed"],
      effect: "write",
      risk: "MEDIUM",
      when: 'facts.order.state == "sent"',
    },
  ],
  goals: [{ id: "main", achieve: ["closed"] }],
});

describe("a capability's when", () => {
  it("is assumed, shows its other side, and holds back what serves that side alone", () => {
    const plan = selected(orders.plan());
    expect(printed(plan)).toEqual([
      "s1 customer.get 0-100",
      "s2 order.get 0-100",
      "s3 hold.place 100-200 after s2",
      "s4 cancel 200-300 after s1 s2 s3",
    ]);
    expect(plan.branches).toEqual([
      {
        expression: 'facts.order.state == "open"',
        stepId: "s4",
        bindings: [{ name: "order", step: "s2" }],
        otherwise: [{ when: 'facts.order.state == "sent"', capabilityIds: ["return"] }],
      },
    ]);
  });

  it("takes the other side once the value is known, also after an earlier failure", () => {
    for (const failed of [[], [{ capabilityId: "order.get", reason: "" }]]) {
      const progress = progressOf({ failed, plannedWrites: ["hold.place", "cancel"] });
      const result = orders.plan({ facts: { order: { state: "sent" }, customer: {} }, progress });
      expect(chosen(result)).toEqual(["return"]);
      expect(selected(result).branches).toEqual([]);
    }
  });

  it("says so when no side applies, and keeps a branch that cannot be evaluated", () => {
    expect(orders.plan({ facts: { order: { state: "lost" } } }).rejectedReasons[0]).toBe(
      "no provider of closed applies: the condition (when) of each is false: " +
        'cancel (facts.order.state == "open"), return (facts.order.state == "sent")',
    );
    expect(selected(orders.plan({ facts: { order: {} } })).branches[0]?.bindings).toEqual([{ name: "order" }]);
  });

  it("is decided at once when it reads an optional fact that the plan does not have", async () => {
    const { plan } = await plannerFor({
      capabilities: [
        { id: "coupon.find", provides: ["coupon"] },
        { id: "discounted", optional: ["coupon"], provides: ["price"], when: "has(facts.coupon)", latencyMs: 1 },
        { id: "plain", provides: ["price"] },
      ],
      goals: [{ id: "main", achieve: ["price"] }],
    });
    expect(chosen(plan())).toEqual(["plain"]);
    expect(chosen(plan({ facts: { coupon: "A" } }))).toEqual(["discounted"]);
  });
});

describe("a conditional goal fact", () => {
  const catalog = {
    capabilities: [
      { id: "a.move", provides: ["moved"], effect: "write", resource: "order/1", latencyMs: 500 },
      { id: "items.change", provides: ["changed"], effect: "write", after: ["a.move"] },
      { id: "order.get", provides: ["order"], resource: "order/1" },
    ],
    goals: [{ id: "main", achieve: ["changed", { fact: "moved", when: "facts.order.wrongAddress" }] }],
  };

  it("plans its decider first, though `after` and a shared resource pull the write forward", async () => {
    const plan = selected((await plannerFor(catalog)).plan());
    expect(printed(plan)).toEqual([
      "s1 order.get 0-100",
      "s2 a.move 100-600 after s1",
      "s3 items.change 600-700 after s2",
    ]);
    expect(plan.branches).toMatchObject([{ fact: "moved", bindings: [{ name: "order", step: "s1" }] }]);
    expect(plan.outputs.map(({ name }) => name)).toEqual(["changed", "moved"]);
  });

  it("is dropped when false", async () => {
    expect(chosen((await plannerFor(catalog)).plan({ facts: { order: { wrongAddress: false } } }))).toEqual([
      "items.change",
    ]);
  });

  it("never lets a write skip its wait to meet a deadline, though a read may", async () => {
    const withEffect = (effect: string) =>
      plannerFor({
        capabilities: [
          { id: "act", provides: ["x"], effect },
          { id: "decide", provides: ["go"] },
        ],
        goals: [{ id: "main", achieve: [{ fact: "x", when: "facts.go" }], deadlineMs: 150 }],
      });
    expect((await withEffect("write")).plan()).toMatchObject({
      status: "NO_PLAN",
      rejectedReasons: [expect.stringContaining("200 ms")],
    });
    expect(stepFor(selected((await withEffect("read")).plan()), "act").startMs).toBe(0);
  });
});

describe("each", () => {
  const catalog = {
    capabilities: [
      { id: "list", provides: ["permits"] },
      {
        id: "release",
        requires: ["permitId"],
        provides: ["released"],
        effect: "write",
        risk: "HIGH",
        batch: { maxSize: 50, run: () => [] },
      },
      { id: "queue", requires: ["permitId"], provides: ["queued"], effect: "write" },
    ],
    goals: [
      { id: "main", each: { in: "permits", with: { permitId: "item.id" }, goal: "one", else: "review", batch: 50 } },
      { id: "one", inputs: ["permitId"], achieve: ["released"] },
      { id: "review", inputs: ["permitId"], achieve: ["queued"] },
    ],
    policies: [
      {
        text: '@confirm("chief") permit (principal, action, resource) when { context.records <= 20 && context.effect != "read" }; permit (principal, action == Action::"list", resource);',
      },
    ],
  };

  it("plans the list and both item goals, and answers for them", async () => {
    const plan = selected((await plannerFor(catalog)).plan());
    expect(printed(plan)).toEqual(["s1 list 0-100"]);
    expect(plan.each?.item.steps).toMatchObject([
      { capabilityId: "release", conditional: true, bindings: [{ name: "permitId" }] },
    ]);
    expect(plan.each?.otherwise?.steps).toMatchObject([{ capabilityId: "queue", confirmations: ["chief"] }]);
    expect(plan).toMatchObject({ riskLevel: "HIGH", requiresConfirmation: true, complexity: "COMPLEX" });
    expect(Object.keys(plan.pins.capabilities)).toEqual(["list", "queue", "release"]);
  });

  it("holds the items to the root's bounds", async () => {
    const result = (await plannerFor(catalog)).plan({ preferences: { maxRisk: "MEDIUM" } });
    expect(result.rejectedReasons).toEqual(["item goal one: release: risk HIGH is over maxRisk MEDIUM"]);
  });
});
