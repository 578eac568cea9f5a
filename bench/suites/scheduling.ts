// Choosing and scheduling under pools, on PSPLIB projects, within the default budget.
import { scheduleFault } from "../../test/search/support/schedule-fault.js";
import { publicCatalogs } from "../support/public-catalogs.js";

interface Outcome {
  name: string;
  ms: number;
  reached: boolean;
  proven: boolean;
  feasible: boolean;
  /** `optimal` on a longer schedule than the published one, or a bound above that. */
  falseClaim: boolean;
  note: string;
}

const outcomes: Outcome[] = [];
for await (const { name, plain, expected, plan } of publicCatalogs("scheduling")) {
  const { result, ms } = plan();
  const { selectedPlan, search } = result;
  const latency = selectedPlan?.estimate.latencyMs;
  const reached = latency === expected.leastLatency;
  outcomes.push({
    name,
    ms,
    reached,
    proven: search.optimal,
    feasible: selectedPlan !== undefined && scheduleFault(plain, selectedPlan) === undefined,
    falseClaim: (search.optimal && !reached) || search.lowerBound > expected.leastLatency,
    note: `${name}: found ${latency}, bound ${search.lowerBound}, published ${expected.leastLatency}`,
  });
}

console.log("One uncached plan call each. Data and optima: PSPLIB (Kolisch and Sprecher).\n");
console.log("| Set | Projects | Reach the optimum | Proven | Feasible | False claims | Median ms | Slowest ms |");
console.log("|---|--:|--:|--:|--:|--:|--:|--:|");
for (const set of ["j10", "j30"]) {
  const own = outcomes.filter(({ name }) => name.startsWith(set)).sort((a, b) => a.ms - b.ms);
  const counts = (["reached", "proven", "feasible", "falseClaim"] as const).map(
    (key) => own.filter((outcome) => outcome[key]).length,
  );
  const times = [own[own.length >> 1], own.at(-1)].map((outcome) => outcome?.ms.toFixed(0));
  if (own.length > 0) console.log(`| ${[set, own.length, ...counts, ...times].join(" | ")} |`);
}
const open = outcomes.filter(({ proven }) => !proven);
if (open.length > 0) console.log(`\nNot proven:\n\n${open.map(({ note }) => `- ${note}`).join("\n")}`);
if (outcomes.some(({ feasible, falseClaim }) => !feasible || falseClaim)) process.exitCode = 1;
