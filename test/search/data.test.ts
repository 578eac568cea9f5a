import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadCatalog } from "../../src/catalog/load.js";
import type { Objective } from "../../src/model/goal.js";
import type { Plan } from "../../src/model/plan.js";
import type { PlanningResult } from "../../src/model/planning.js";
import { createPlanner } from "../../src/planner/planner.js";
import { loadPolicy } from "../../src/policy/engine.js";
import { sharedPath } from "../support/shared-data.js";
import { type PlainCatalog, scheduleFault } from "./support/schedule-fault.js";

interface Expected {
  leastLatency: number;
  costAtLeastLatency: number;
  leastCost: number;
}

const read = <Content>(path: string): Content => JSON.parse(readFileSync(path, "utf8"));

function casesIn(name: string): { file: string; path: string; expected: Expected }[] {
  const folder = sharedPath(`data/${name}`);
  if (!folder) return [];
  const cases = Object.entries(read<Record<string, Expected>>(join(folder, "expected.json")));
  return cases.map(([file, expected]) => ({ file, path: join(folder, file), expected }));
}

async function plannerOn(path: string, effort: number): Promise<(objective?: Objective) => PlanningResult> {
  const catalog = await loadCatalog(path);
  const planner = createPlanner(catalog, await loadPolicy(catalog.policies), () => 0);
  const principal = { tenant: "default", user: "local", roles: [] };
  return (objective) =>
    planner.plan({ goalId: "main", principal, now: 0, facts: {}, preferences: { objective }, effort });
}

const compositions = casesIn("composition");
describe.skipIf(compositions.length === 0)("the Web Service Challenge catalogs", () => {
  it.each(compositions)(
    "$file: reaches and proves the least latency and the least cost",
    async ({ path, expected }) => {
      const plan = await plannerOn(path, 1_000_000);
      const fastest = plan();
      expect(fastest.selectedPlan?.estimate).toMatchObject({
        latencyMs: expected.leastLatency,
        cost: expected.costAtLeastLatency,
      });
      expect(fastest.search).toMatchObject({ optimal: true, lowerBound: expected.leastLatency });
      expect(scheduleFault(read<PlainCatalog>(path), fastest.selectedPlan as Plan)).toBeUndefined();
      const cheapest = plan("MINIMIZE_COST");
      expect(cheapest.selectedPlan?.estimate.cost).toBe(expected.leastCost);
      expect(cheapest.search).toMatchObject({ optimal: true, lowerBound: expected.leastCost });
    },
  );
});

const projects = casesIn("scheduling");
describe.skipIf(projects.length === 0)("the PSPLIB projects", () => {
  it.each(projects)("$file: reaches the published optimum, with an honest bound", async ({ file, path, expected }) => {
    const { selectedPlan, search } = (await plannerOn(path, 50_000_000))();
    expect(selectedPlan?.estimate.latencyMs).toBe(expected.leastLatency);
    expect(scheduleFault(read<PlainCatalog>(path), selectedPlan as Plan)).toBeUndefined();
    expect(search.lowerBound).toBeLessThanOrEqual(expected.leastLatency);
    if (file !== "j3013_1.json") expect(search.optimal).toBe(true);
  });
});
