// Whole calls of the planner: discovery, policy, search, alternatives and explanation.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadCatalog } from "../../dist/catalog/load.js";
import { newFacts } from "../../dist/model/facts.js";
import type { PlanningRequest, PlanningResult } from "../../dist/model/planning.js";
import { createPlanner, type Planner } from "../../dist/planner/planner.js";
import { loadPolicy } from "../../dist/policy/engine.js";
import { EVIDENCE, WORK_PERMIT } from "../../test/planner/work-permit-catalog.js";

const clock = (): number => performance.now();
const COMPOSITION = fileURLToPath(new URL("../../../shared/data/composition/", import.meta.url));

function request(fields: Partial<PlanningRequest> = {}): PlanningRequest {
  const principal = { tenant: "default", user: "ana", roles: ["technician"] };
  return { goalId: "main", principal, now: Date.now(), facts: newFacts(), preferences: {}, ...fields };
}

/** Each planner that it makes has an empty cache. */
async function load(source: string | object): Promise<() => Planner> {
  const catalog = await loadCatalog(source as Parameters<typeof loadCatalog>[0]);
  const policy = await loadPolicy(catalog.policies);
  return () => createPlanner(catalog, policy, clock);
}

function measure(calls: number, warmUp: number, plan: (call: number) => PlanningResult) {
  const times: number[] = [];
  let result: PlanningResult | undefined;
  for (let call = 0; call < warmUp + calls; call++) {
    const start = clock();
    result = plan(call);
    if (call >= warmUp) times.push(clock() - start);
  }
  if (result?.selectedPlan === undefined) throw new Error(`No plan: ${result?.status}`);
  times.sort((a, b) => a - b);
  const at = (share: number): number => times[Math.floor(share * times.length)] ?? Number.NaN;
  return { median: at(0.5), p95: at(0.95), result, plan: result.selectedPlan };
}

function printTable(title: string, columns: readonly string[], rows: readonly (readonly unknown[])[]): void {
  const lines = [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`### ${title}\n\n${lines.join("\n")}\n`);
}

async function workPermit(): Promise<void> {
  const fresh = await load(WORK_PERMIT);
  const kept = fresh();
  const cases = [
    ["uncached", fresh, undefined],
    ["uncached, with evidence on offer", fresh, { evidence: EVIDENCE }],
    ["cached", () => kept, undefined],
  ] as const;
  const rows = cases.map(([name, planner, conditions]) => {
    const { median, p95, result } = measure(2000, 3000, (call) =>
      planner().plan(request({ facts: newFacts({ permitId: `WP-${call}` }), conditions })),
    );
    return [name, Math.round(median * 1000), Math.round(p95 * 1000), result.search.cached];
  });
  printTable(
    "The work permit: warm, Cedar on, another permit each call",
    ["Plan", "Median µs", "p95 µs", "From cache"],
    rows,
  );
}

async function composition(): Promise<void> {
  if (!existsSync(COMPOSITION)) return console.log("The composition catalogs are not beside the project: skipped.\n");
  const expected: Record<string, { leastLatency: number; costAtLeastLatency: number; leastCost: number }> = JSON.parse(
    readFileSync(join(COMPOSITION, "expected.json"), "utf8"),
  );
  const rows = [];
  for (const [file, best] of Object.entries(expected)) {
    const start = clock();
    const fresh = await load(join(COMPOSITION, file));
    const loadMs = clock() - start;
    const firstMs = fresh().plan(request()).search.elapsedMs;
    const fastest = measure(9, 3, () => fresh().plan(request()));
    const cheapest = measure(9, 3, () => fresh().plan(request({ preferences: { objective: "MINIMIZE_COST" } })));
    const isRight =
      fastest.plan.estimate.latencyMs === best.leastLatency &&
      fastest.plan.estimate.cost === best.costAtLeastLatency &&
      cheapest.plan.estimate.cost === best.leastCost;
    const isProven = fastest.result.search.optimal && cheapest.result.search.optimal;
    const times = [loadMs, firstMs, fastest.median, cheapest.median].map((ms) => ms.toFixed(1));
    rows.push([file, ...times, fastest.result.alternatives.length, isRight && isProven ? "yes" : "NO"]);
  }
  const columns = [
    "Catalog",
    "Load ms",
    "First plan ms",
    "Least latency ms",
    "Least cost ms",
    "Alternatives",
    "Optimal and proven",
  ];
  printTable("Web Service Challenge 2008 and 2009, uncached", columns, rows);
}

/** Ten stages, with a tenth of the capabilities offering each. Every one is relevant, and each is judged by policy. */
function wideCatalog(size: number): object {
  const capabilities = Array.from({ length: size }, (_, index) => ({
    id: `c${index}`,
    requires: [`f${index % 10}`],
    provides: [`f${(index % 10) + 1}`],
    latencyMs: 10 + ((index * 7919) % 997),
    cost: (index * 104_729) % 89,
  }));
  return { capabilities, goals: [{ id: "main", given: ["f0"], achieve: ["f10"] }] };
}

/** Chains of `length` steps, of which the goal needs the first. */
function chainedCatalog(size: number, length: number): object {
  const capabilities = Array.from({ length: size }, (_, index) => ({
    id: `c${index}`,
    requires: index % length === 0 ? [] : [`f${index - 1}`],
    provides: [`f${index}`],
  }));
  return { capabilities, goals: [{ id: "main", achieve: [`f${length - 1}`] }] };
}

async function scaling(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
  const cases: [string, number, (size: number) => object][] = [
    ...[10_000, 100_000].map((size): (typeof cases)[number] => ["all relevant", size, wideCatalog]),
    ...[10_000, 100_000].map((size): (typeof cases)[number] => ["50 relevant", size, () => chainedCatalog(size, 50)]),
    ["one chain", 5000, (size) => chainedCatalog(size, size)],
  ];
  const rows = [];
  for (const [shape, size, make] of cases) {
    const file = join(folder, "rumo.json");
    writeFileSync(file, JSON.stringify(make(size)));
    const start = clock();
    const fresh = await load(file);
    const loadMs = clock() - start;
    const plan = (): PlanningResult => fresh().plan(request({ preferences: { budgetMs: 60_000 } }));
    const firstMs = plan().search.elapsedMs;
    const warm = measure(3, 0, plan);
    const perCapability = ((loadMs + firstMs) * 1000) / size;
    const figures = [loadMs, firstMs, warm.median, perCapability].map((figure) => figure.toFixed(1));
    rows.push([shape, size, ...figures, warm.result.search.optimal]);
  }
  rmSync(folder, { recursive: true });
  const columns = [
    "Catalog",
    "Capabilities",
    "Load ms",
    "First plan ms",
    "Warm plan ms",
    "Load and first plan, µs each",
    "Proven",
  ];
  printTable("Growth with the catalog", columns, rows);
}

/** Sixty jobs with three ways each on two pools: more than any budget here can prove. */
async function budgets(): Promise<void> {
  const jobs = Array.from({ length: 60 }, (_, job) => job);
  const fresh = await load({
    capabilities: jobs.flatMap((job) =>
      [1, 2, 3].map((way) => ({
        id: `j${job}.${way}`,
        requires: job < 12 ? [] : [`f${(job * 7) % 12}`],
        provides: [`f${job}`],
        latencyMs: Math.ceil((20 + ((job * 37) % 41)) / way) + way,
        uses: { crew: way + (job % 3), rig: (job * way) % 4 },
      })),
    ),
    pools: ["crew", "rig"].map((id) => ({ id, capacity: 9 })),
    goals: [{ id: "main", achieve: jobs.map((job) => `f${job}`) }],
  });
  const rows = [2000, 500, 100].map((budgetMs) => {
    const { median, plan, result } = measure(3, 0, () => fresh().plan(request({ preferences: { budgetMs } })));
    return [
      budgetMs,
      median.toFixed(1),
      (median / budgetMs).toFixed(2),
      plan.estimate.latencyMs,
      result.search.lowerBound,
    ];
  });
  printTable("Keeping to the budget", ["Budget ms", "Whole call ms", "Ratio", "Plan's latency", "Lower bound"], rows);
}

await workPermit();
await composition();
await scaling();
await budgets();
