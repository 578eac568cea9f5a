import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { PlanningResult } from "../../src/model/planning.js";
import { runCli } from "../support/cli.js";
import { sharedPath } from "../support/shared-data.js";

type Optima = Record<string, { leastLatency: number; costAtLeastLatency: number; leastCost: number }>;

const folder = sharedPath("data/composition");
const optima: Optima = folder === undefined ? {} : JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));

describe.skipIf(folder === undefined)("the Web Service Challenge catalogs", () => {
  it.each(Object.entries(optima))("%s reaches and proves its optima", async (name, expected) => {
    async function plan(...args: string[]): Promise<PlanningResult> {
      return (await runCli(["plan", "main", "-f", join(folder ?? "", name), "--json", ...args])).json();
    }
    expect(await plan()).toMatchObject({
      selectedPlan: { estimate: { latencyMs: expected.leastLatency, cost: expected.costAtLeastLatency } },
      search: { optimal: true, lowerBound: expected.leastLatency },
    });
    expect(await plan("--objective", "MINIMIZE_COST")).toMatchObject({
      selectedPlan: { estimate: { cost: expected.leastCost } },
      search: { optimal: true, lowerBound: expected.leastCost },
    });
  });
});
