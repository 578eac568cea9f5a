// Least latency and least cost on the Web Service Challenge catalogs, beside HiGHS.
import loadHighs from "highs";
import type { Objective } from "../../dist/model/goal.js";
import { leastCostMilp } from "../support/least-cost-milp.js";
import { type PublicCatalog, publicCatalogs } from "../support/public-catalogs.js";

const WARM_UPS = 15;
const RUNS = 9;
const HIGHS_SECONDS = 15;

const highs = await loadHighs();

function timed(catalog: PublicCatalog, objective?: Objective): ReturnType<PublicCatalog["plan"]> {
  const runs = Array.from({ length: WARM_UPS + RUNS }, () => catalog.plan(objective)).slice(WARM_UPS);
  return runs.sort((a, b) => a.ms - b.ms)[RUNS >> 1] as (typeof runs)[number];
}

/** The best of up to three solves, so that HiGHS is warm too. Writing the model is not timed. */
function solveWithHighs(catalog: PublicCatalog): { ms: number; cost: number | undefined } {
  const model = leastCostMilp(catalog.plain);
  let best = { ms: Infinity, cost: undefined as number | undefined };
  for (let run = 0; run < 3 && (run === 0 || best.ms < 1000); run++) {
    const started = performance.now();
    const { Status, ObjectiveValue } = highs.solve(model, { time_limit: HIGHS_SECONDS, output_flag: false });
    const ms = performance.now() - started;
    if (ms < best.ms) best = { ms, cost: Status === "Optimal" ? Math.round(ObjectiveValue) : undefined };
  }
  return best;
}

console.log(`Whole uncached plan calls, median of ${RUNS}, warm. HiGHS solves a MILP of the reachable capabilities.`);
console.log(`Data: Web Service Challenge 2008 (Bansal et al.) and 2009. ">" marks HiGHS's ${HIGHS_SECONDS} s limit.\n`);
console.log(
  "| Catalog | Capabilities | Latency, cost | ms | Least cost | ms | HiGHS ms | HiGHS ÷ Rumo | Right and proven |",
);
console.log("|---|--:|--:|--:|--:|--:|--:|--:|---|");
const ratios: number[] = [];
let slowest = 0;
for await (const catalog of publicCatalogs("composition")) {
  const { name, plain, expected } = catalog;
  const fastest = timed(catalog);
  const cheapest = timed(catalog, "MINIMIZE_COST");
  const peer = solveWithHighs(catalog);
  const quick = fastest.result.selectedPlan?.estimate;
  const leastCost = cheapest.result.selectedPlan?.estimate.cost;
  const right =
    quick?.latencyMs === expected.leastLatency &&
    quick.cost === expected.costAtLeastLatency &&
    leastCost === expected.leastCost &&
    leastCost === (peer.cost ?? leastCost) &&
    fastest.result.search.optimal &&
    cheapest.result.search.optimal;
  if (!right) process.exitCode = 1;
  ratios.push(peer.ms / cheapest.ms);
  slowest = Math.max(slowest, fastest.ms, cheapest.ms);
  const cut = peer.cost === undefined ? ">" : "";
  const own = [`${quick?.latencyMs}, ${quick?.cost}`, fastest.ms.toFixed(1), leastCost, cheapest.ms.toFixed(1)];
  const beside = [cut + peer.ms.toFixed(0), `${cut}${(peer.ms / cheapest.ms).toFixed(0)}×`];
  console.log(`| ${[name, plain.capabilities.length, ...own, ...beside, right ? "yes" : "NO"].join(" | ")} |`);
}
if (ratios.length > 0) {
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(
    `\nSlowest plan: ${slowest.toFixed(1)} ms. HiGHS ÷ Rumo on least cost: ${mean.toFixed(0)}× (geometric mean).`,
  );
}
