import { describe, expect, it } from "vitest";
import { conjunctsOf } from "../../src/policy/cel/conjuncts.js";
import { chosen, plannerFor, progressOf, requestOf, selected } from "./support.js";

/** Twenty stages with five ways each, where a faster way costs more and is less sure: too many plans to list. */
function stages(expression: string, goal: object = {}): object {
  const capabilities = Array.from({ length: 100 }, (_, index) => {
    const [stage, way] = [Math.floor(index / 5), index % 5];
    const price = { latencyMs: 50 - 10 * way, cost: way, confidence: 1 - way / 10 };
    return { id: `s${stage}.${way}`, requires: [`f${stage}`], provides: [`f${stage + 1}`], ...price };
  });
  return {
    capabilities: [...capabilities, { id: "idle", provides: ["unwanted"] }],
    constraints: [{ id: "rule", expression }],
    goals: [{ id: "main", given: ["f0"], achieve: ["f20"], objective: "MINIMIZE_LATENCY", ...goal }],
  };
}

const EFFORT = { effort: 5_000_000 };

describe("a hard whole-plan constraint", () => {
  it.each([
    ["plan.cost <= 3", {}, 970, 3],
    ["plan.cost < 3", {}, 980, 2],
    ["!(plan.cost > 2.5) && size(plan.capabilityIds) > 0", {}, 980, 2],
    ["980 > plan.latencyMs", { objective: "MINIMIZE_COST" }, 970, 3],
    ["plan.confidence >= 0.9", {}, 800, 20],
    ["plan.confidence > 0.9", {}, 1000, 0],
    ['!("s3.4" in plan.capabilityIds || "s3.3" in plan.capabilityIds)', {}, 220, 78],
    ['"s3.0" in plan.capabilityIds && "s9.1" in plan.capabilityIds', { objective: "MINIMIZE_COST" }, 990, 1],
  ])("prunes by %s", async (expression, goal, latencyMs, cost) => {
    const result = (await plannerFor(stages(expression, goal))).plan(EFFORT);
    expect(selected(result).estimate).toMatchObject({ latencyMs, cost });
    expect(result.search.optimal).toBe(true);
  });

  it.each([
    "plan.latencyMs < 200",
    "plan.cost < 0",
    '"idle" in plan.capabilityIds',
    '"s3.0" in plan.capabilityIds && plan.confidence > 0.9 && "s9.1" in plan.capabilityIds',
  ])("proves that nothing meets %s", async (expression) => {
    const result = (await plannerFor(stages(expression))).plan(EFFORT);
    expect(result.status).toBe("NO_PLAN");
    expect(result.rejectedReasons.join()).toContain("rule");
  });

  it("counts what a run has spent and done", async () => {
    const { plan } = await plannerFor(stages('plan.cost <= 3 && "s0.0" in plan.capabilityIds'));
    const result = plan({ ...EFFORT, holding: ["f1"], progress: progressOf({ done: ["s0.0"], costSpent: 2 }) });
    expect(selected(result).estimate).toMatchObject({ latencyMs: 940, cost: 1 });
  });

  it("judges a plan with no steps too", async () => {
    const { plan } = await plannerFor(stages('principal.user != "ana"', { given: ["f20"] }));
    expect(plan().status).toBe("NO_PLAN");
  });

  it("is refused if it misspells a figure", async () => {
    await expect(plannerFor(stages("plan.costs < 1"))).rejects.toThrow('plan has no field "costs"');
  });

  it("takes no bound from one side of a choice", () => {
    expect(conjunctsOf("plan.cost < 1 || plan.latencyMs < 1")).toEqual([]);
    expect(conjunctsOf("!(plan.cost < 1 && plan.latencyMs < 1) && !(plan.cost == 2)")).toEqual([]);
  });
});

describe("a catalog of many ways to do the same", () => {
  const capabilities = Array.from({ length: 3000 }, (_, index) => ({
    id: `c${index}`,
    provides: ["x"],
    latencyMs: 10 + Math.abs(index - 1700),
    cost: 1 + Math.abs(index - 400),
  }));
  const catalog = { capabilities, goals: [{ id: "main", achieve: ["x"] }] };

  it("keeps every way that is best for some trade-off", async () => {
    const { plan } = await plannerFor(catalog);
    expect(chosen(plan())).toEqual(["c1700"]);
    expect(chosen(plan({ preferences: { objective: "MINIMIZE_COST" } }))).toEqual(["c400"]);
    expect(chosen(plan({ preferences: { maxCost: 601 } }))).toEqual(["c1000"]);
  });

  it("gives up while it still reads the catalog, once time is up", async () => {
    let readings = 0;
    const planner = (await plannerFor(catalog)).fresh(() => (readings++ < 2 ? 0 : 1e9));
    expect(planner.plan(requestOf())).toMatchObject({ status: "BUDGET_EXCEEDED", search: { effort: 0 } });
  });
});
