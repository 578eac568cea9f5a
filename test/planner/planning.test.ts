import { describe, expect, it } from "vitest";
import { chosen, plannerFor, printed, requestOf, selected, stepFor } from "./support.js";

const goal = (fields: object = {}): object[] => [{ id: "main", achieve: ["x"], ...fields }];
const allowAll = "permit (principal, action, resource);";
const threeWays = [
  { id: "fast", provides: ["x"], latencyMs: 10, cost: 90, risk: "MEDIUM" },
  { id: "cheap", provides: ["x"], latencyMs: 900, cost: 1, risk: "MEDIUM" },
  { id: "safe", provides: ["x"], latencyMs: 300, cost: 30 },
];

describe("without a plan", () => {
  it("names the missing fact and who needs it", async () => {
    const { plan } = await plannerFor({
      capabilities: [{ id: "a", requires: ["key"], provides: ["x"] }],
      goals: goal({ optional: ["key"] }),
    });
    expect(plan()).toMatchObject({
      status: "NO_PLAN",
      rejectedReasons: ["nothing provides the fact key, which a needs"],
    });
  });

  it("names facts that only provide each other", async () => {
    const capabilities = [
      { id: "a", requires: ["y"], provides: ["x"] },
      { id: "b", requires: ["x"], provides: ["y"] },
    ];
    const { plan } = await plannerFor({ capabilities, goals: goal() });
    expect(plan().rejectedReasons).toEqual(["these facts can only be provided from one another: x, y"]);
  });

  it.each([
    [{ maxCost: 0.5 }, "cost 1 is over the 0.5 that maxCost allows"],
    [{ deadlineMs: 5 }, "latency 10 ms is over the 5 ms that the deadline (deadlineMs) allows"],
  ])("names the bound %o", async (preferences, reason) => {
    const { plan } = await plannerFor({ capabilities: threeWays, goals: goal() });
    expect(plan({ preferences })).toMatchObject({ status: "NO_PLAN", rejectedReasons: [reason] });
  });

  it("denies an irreversible write with no verify, unless it is waived", async () => {
    const policies = [{ text: 'permit (principal, action == Action::"w", resource);' }];
    const write = { id: "w", provides: ["x"], effect: "irreversible" };
    expect((await plannerFor({ capabilities: [write], goals: goal(), policies })).plan().status).toBe("DENIED");
    const waived = await plannerFor({ capabilities: [{ ...write, verify: false }], goals: goal(), policies });
    expect(waived.plan()).toMatchObject({
      requiresConfirmation: true,
      warnings: ["Nothing verifies these writes: w."],
    });
  });

  it("cannot use a write whose verifier is denied or cannot run", async () => {
    const capabilities = [{ id: "w", provides: ["x"], effect: "write", verify: "v", run: () => 1 }, { id: "v" }];
    const policies = [{ text: `${allowAll} forbid (principal in Role::"temp", action == Action::"v", resource);` }];
    const { plan } = await plannerFor({ capabilities, goals: goal(), policies });
    expect(chosen(plan())).toEqual(["v", "w"]);
    expect(plan({ principal: { tenant: "default", user: "u", roles: ["temp"] } }).status).toBe("DENIED");
    expect(plan({ runnable: true }).rejectedReasons[0]).toMatch(/^w: its verify step v cannot run: it has no handler/);
  });

  it("gives up past maxCandidates, or with no effort", async () => {
    const capped = await plannerFor({ capabilities: threeWays, goals: goal(), limits: { maxCandidates: 2 } });
    expect(capped.plan().status).toBe("BUDGET_EXCEEDED");
    expect((await plannerFor({ capabilities: threeWays, goals: goal() })).plan({ effort: 0 }).status).toBe(
      "BUDGET_EXCEEDED",
    );
  });
});

describe("policy", () => {
  it("is conditional on a value to come, and decided by one that is known", async () => {
    const { plan } = await plannerFor({
      capabilities: [{ id: "pay", provides: ["x"], effect: "write", context: { cents: "facts.cents" } }],
      goals: goal({ inputs: ["cents"] }),
      policies: [{ text: "permit (principal, action, resource) when { context.cents < 100 };" }],
    });
    expect(stepFor(selected(plan()), "pay").conditional).toBe(true);
    expect(stepFor(selected(plan({ facts: { cents: 5 } })), "pay").conditional).toBeUndefined();
    expect(plan({ facts: { cents: 500 } }).status).toBe("DENIED");
  });

  it("sees outside text as certain or as possible", async () => {
    const mail = { id: "mail", provides: ["text"], untrusted: true };
    const send = { id: "send", requires: ["text"], provides: ["x"], effect: "write" };
    const policies = [{ text: `${allowAll} forbid (principal, action, resource) when { context.untrusted };` }];
    expect((await plannerFor({ capabilities: [mail, send], goals: goal(), policies })).plan().status).toBe("DENIED");
    const mixed = await plannerFor({
      capabilities: [mail, send, { id: "form", provides: ["text"] }],
      goals: goal(),
      policies,
    });
    expect(stepFor(selected(mixed.plan()), "send").conditional).toBe(true);
  });

  it("judges evidence as its source, and evidence never meets mandatory", async () => {
    const catalog = {
      capabilities: [{ id: "a", provides: ["x"] }],
      facts: [{ id: "x", maxAgeMs: 1000 }],
      goals: goal(),
    };
    const request = { conditions: { evidence: [{ fact: "x", source: "a" }] } };
    expect(chosen((await plannerFor(catalog)).plan(request))).toEqual(["reuse:x"]);
    const policies = [{ text: "permit (principal, action, resource) unless { context.reusedEvidence };" }];
    expect(chosen((await plannerFor({ ...catalog, policies })).plan(request))).toEqual(["a"]);
    expect(chosen((await plannerFor({ ...catalog, goals: goal({ mandatory: ["a"] }) })).plan(request))).toContain("a");
  });
});

describe("trade-offs", () => {
  it("lists the other corners", async () => {
    const result = (await plannerFor({ capabilities: threeWays, goals: goal() })).plan();
    expect(chosen(result)).toEqual(["safe"]);
    expect(result.explanation.alternatives.map(({ label, reason }) => `${label} ${reason}`)).toEqual([
      "Alternative 1 (fastest) It uses fast in place of safe: it is riskier (1 MEDIUM against LOW).",
      "Alternative 2 (cheapest) It uses cheap in place of safe: it is riskier (1 MEDIUM against LOW).",
    ]);
  });

  it("balances by weight, whatever the units", async () => {
    for (const scale of [1, 1000]) {
      const capabilities = threeWays.map((way) => ({ ...way, cost: way.cost * scale }));
      const { plan } = await plannerFor({ capabilities, goals: goal({ objective: "BALANCED" }) });
      expect(chosen(plan())).toEqual(["safe"]);
      expect(chosen(plan({ preferences: { weights: { latency: 9, cost: 1 } } }))).toEqual(["fast"]);
      expect(chosen(plan({ preferences: { weights: { latency: 1, cost: 9 } } }))).toEqual(["cheap"]);
    }
  });

  it("obeys hard constraints, ranks by soft ones, and takes unknown for broken", async () => {
    const withRule = (rule: object) =>
      plannerFor({ capabilities: threeWays, goals: goal(), constraints: [{ id: "rule", ...rule }] });
    const hard = (await withRule({ expression: "plan.cost < 10" })).plan();
    expect(chosen(hard)).toEqual(["cheap"]);
    expect(hard.constraintsSatisfied).toEqual(["rule"]);
    expect(hard.rejectedReasons).toContain("the constraint rule does not hold (plan.cost < 10)");
    const soft = await withRule({ expression: '!("fast" in plan.capabilityIds)', hard: false });
    expect(
      chosen(
        soft.plan({
          preferences: { deadlineMs: 1000 },
          conditions: { unavailable: [{ capabilityId: "safe", reason: "down" }] },
        }),
      ),
    ).toEqual(["cheap"]);
    expect(soft.plan({ preferences: { deadlineMs: 10 } }).warnings).toEqual(["The soft constraint rule is not met."]);
    expect((await withRule({ expression: "plan.capabilityIds[5] == 'x'" })).plan().status).toBe("NO_PLAN");
  });

  it("adds queue, network, model and pool latency, and names the basis of an observed figure", async () => {
    const { plan } = await plannerFor({
      capabilities: [
        { id: "a", provides: ["x"], latencyMs: 1, queueMs: 20, networkMs: 300, modelMs: 4000, uses: { api: 1 } },
      ],
      pools: [{ id: "api", capacity: 1 }],
      goals: goal(),
    });
    expect(selected(plan({ conditions: { poolWaitMs: { api: 50_000 } } })).estimate.latencyMs).toBe(54_321);
    const observed = plan({ conditions: { estimates: [{ capabilityId: "a", latencyMs: 7, basis: "n=31" }] } });
    expect(selected(observed).estimate.latencyMs).toBe(7);
    expect(observed.explanation.reasons).toContain("The estimate for a rests on observed calls: n=31.");
  });
});

describe("steps", () => {
  it("takes the fast path for one step, whose id is not its capability's", async () => {
    const plan = selected((await plannerFor({ capabilities: [{ id: "s1", provides: ["x"] }], goals: goal() })).plan());
    expect(plan).toMatchObject({ strategy: "DIRECT", complexity: "SIMPLE", steps: [{ id: "s_1" }] });
  });

  it("binds an optional fact only if the plan has it anyway and no cycle results", async () => {
    const { plan } = await plannerFor({
      capabilities: [
        { id: "a", optional: ["y", "z", "later"], provides: ["x"] },
        { id: "b", provides: ["y"] },
        { id: "c", provides: ["z"] },
        { id: "d", requires: ["x"], provides: ["later"] },
      ],
      goals: goal({ achieve: ["x", "y", "later"] }),
    });
    const result = selected(plan());
    expect(printed(result)).toEqual(["s1 b 0-100", "s2 a 100-200 after s1", "s3 d 200-300 after s2"]);
    expect(stepFor(result, "a").bindings).toEqual([{ name: "y", step: "s1" }]);
  });

  it.each([
    ["user/${facts.a}", "user/${facts.b}", 200],
    ["user/${facts.a}", "user/7", 200],
    ["${facts.a}", "user/${facts.b}/mail", 200],
    ["user/${facts.a}/mail", "user/${facts.b}/name", 100],
    ["user/${facts.a}", "order/${facts.b}", 100],
    ["user/7", "user/77", 100],
  ])("a write of %s and a read of %s take %d ms", async (written, read, latencyMs) => {
    const { plan } = await plannerFor({
      capabilities: [
        { id: "w", provides: ["x"], effect: "write", resource: written },
        { id: "r", provides: ["y"], resource: read },
      ],
      goals: goal({ achieve: ["x", "y"], inputs: ["a", "b"] }),
    });
    expect(selected(plan()).estimate.latencyMs).toBe(latencyMs);
  });

  it("uses a verifier once where the goal wants its fact or makes it mandatory", async () => {
    const write = { id: "w", provides: ["x"], effect: "write", verify: "v" };
    const wanted = await plannerFor({
      capabilities: [write, { id: "v", requires: ["x"], provides: ["seen"] }],
      goals: goal({ achieve: ["seen"] }),
    });
    expect(printed(selected(wanted.plan()))).toEqual(["s1 w 0-100", "s2 v 100-200 after s1"]);
    const owed = await plannerFor({
      capabilities: [write, { id: "v", expect: "result.ok" }],
      goals: goal({ mandatory: ["v"] }),
    });
    expect(printed(selected(owed.plan()))).toEqual(["s1 w 0-100", "s2 v 100-200 after s1"]);
  });

  it("reads with one capability both before a write and as its verifier", async () => {
    const capabilities = [
      { id: "get", provides: ["item"] },
      { id: "put", requires: ["item"], provides: ["x"], effect: "write", verify: "get" },
    ];
    const plan = selected((await plannerFor({ capabilities, goals: goal() })).plan());
    expect(printed(plan)).toEqual(["s1 get 0-100", "s2 put 100-200 after s1", "s3 get 200-300 after s2"]);
  });

  it("treats __proto__ as an ordinary name", async () => {
    const catalog = {
      capabilities: [{ id: "__proto__", provides: ["__proto__"] }],
      goals: goal({ achieve: ["__proto__"] }),
    };
    expect(Object.keys(selected((await plannerFor(catalog)).plan()).pins.capabilities)).toEqual(["__proto__"]);
  });

  it("plans a chain of 5,000 steps", async () => {
    const capabilities = Array.from({ length: 5000 }, (_, i) => ({
      id: `c${i}`,
      requires: [`f${i}`],
      provides: [`f${i + 1}`],
    }));
    const plan = selected(
      (await plannerFor({ capabilities, goals: goal({ given: ["f0"], achieve: ["f5000"] }) })).plan(),
    );
    expect(plan.criticalPath).toHaveLength(5000);
  }, 60_000);
});

describe("the budget", () => {
  it("replays the same plan from the effort at which the clock stopped it", async () => {
    const jobs = Array.from({ length: 14 }, (_, i) => i);
    const { fresh } = await plannerFor({
      capabilities: jobs.flatMap((i) =>
        [1, 2].map((units) => ({
          id: `j${i}.${units}`,
          provides: [`f${i}`],
          latencyMs: (17 + ((i * 37) % 23)) / units + units,
          uses: { crew: units + (i % 3) },
        })),
      ),
      pools: [{ id: "crew", capacity: 7 }],
      goals: goal({ achieve: jobs.map((i) => `f${i}`) }),
    });
    let ticks = 0;
    const timed = fresh(() => ticks++).plan(requestOf({ preferences: { budgetMs: 200 } }));
    expect(timed.search.optimal).toBe(false);
    expect(timed.search.elapsedMs).toBeLessThanOrEqual(220);
    expect(fresh().plan(requestOf({ effort: timed.search.effort })).selectedPlan).toEqual(selected(timed));
  });
});
