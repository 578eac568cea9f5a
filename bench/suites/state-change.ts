// Least-cost planning where capabilities remove facts, on International Planning Competition tasks.
// Each task is planned once, by a new planner, through its catalog.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadCatalog } from "../../dist/catalog/load.js";
import type { Plan } from "../../dist/model/plan.js";
import { createPlanner } from "../../dist/planner/planner.js";
import { loadPolicy } from "../../dist/policy/engine.js";

const BUDGETS_MS = { easy: 2000, medium: 10_000, hard: 2000 };
const MAX_OVERRUN = 1.1;

interface Answer {
  leastCost: number;
  grade: keyof typeof BUDGETS_MS;
}

interface Task {
  capabilities: { id: string; requires: string[]; provides: string[]; removes: string[] }[];
  goals: [{ id: string; given: string[]; achieve: string[] }];
}

interface Row extends Answer {
  name: string;
  capabilities: number;
  cost: number | undefined;
  lowerBound: number;
  optimal: boolean;
  ms: number;
  fault: string | undefined;
}

/** Runs the plan against the task's own file, always taking the last step that the DAG allows. */
function reachesGoal({ capabilities, goals }: Task, plan: Plan): boolean {
  const facts = new Set(goals[0].given);
  const done = new Set<string>();
  while (done.size < plan.steps.length) {
    const step = plan.steps.findLast(({ id, dependsOn }) => !done.has(id) && dependsOn.every((on) => done.has(on)));
    const capability = capabilities.find(({ id }) => id === step?.capabilityId);
    if (!step || !capability?.requires.every((fact) => facts.has(fact))) return false;
    for (const fact of capability.removes) facts.delete(fact);
    for (const fact of capability.provides) facts.add(fact);
    done.add(step.id);
  }
  return goals[0].achieve.every((fact) => facts.has(fact));
}

function faultOf(row: Omit<Row, "fault">, valid: boolean): string | undefined {
  if (!valid) return "no valid plan";
  if (row.lowerBound > row.leastCost || (row.optimal && row.cost !== row.leastCost)) return "a false claim";
  if (row.ms > BUDGETS_MS[row.grade] * MAX_OVERRUN) return "over its budget";
  return row.optimal || row.grade === "hard" ? undefined : "not proven";
}

async function measure(folder: string, file: string, answer: Answer): Promise<Row> {
  const task = JSON.parse(readFileSync(folder + file, "utf8")) as Task;
  const planner = createPlanner(await loadCatalog(folder + file), await loadPolicy([]), () => performance.now());
  const startedAt = performance.now();
  const { selectedPlan, search } = planner.plan({
    goalId: task.goals[0].id,
    principal: { tenant: "default", user: "bench", roles: [] },
    now: Date.now(),
    facts: {},
    preferences: { objective: "MINIMIZE_COST", budgetMs: BUDGETS_MS[answer.grade] },
  });
  const row = {
    ...answer,
    name: file.replace(".json", ""),
    capabilities: task.capabilities.length,
    cost: selectedPlan?.estimate.cost,
    lowerBound: search.lowerBound,
    optimal: search.optimal,
    ms: performance.now() - startedAt,
  };
  return { ...row, fault: faultOf(row, selectedPlan !== undefined && reachesGoal(task, selectedPlan)) };
}

function printTable(header: readonly string[], rows: readonly (readonly unknown[])[]): void {
  for (const cells of [header, header.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

function summarise(grade: string, budgetMs: number, rows: readonly Row[]): unknown[] {
  const times = rows.map((row) => row.ms).sort((a, b) => a - b);
  const proven = rows.filter((row) => row.optimal).length;
  return [grade, budgetMs, rows.length, proven, times[times.length >> 1]?.toFixed(0), times.at(-1)?.toFixed(0)];
}

async function run(folder: string): Promise<void> {
  const answers = JSON.parse(readFileSync(`${folder}expected.json`, "utf8")) as Record<string, Answer>;
  const rows: Row[] = [];
  for (const [file, answer] of Object.entries(answers)) rows.push(await measure(folder, file, answer));
  console.log("International Planning Competition tasks, through aibasel/downward-benchmarks, with `MINIMIZE_COST`.");
  console.log("The least costs are those of planning.domains, proven with Fast Downward.\n");
  printTable(
    ["Grade", "Budget (ms)", "Tasks", "Proven optimal", "Median (ms)", "Slowest (ms)"],
    Object.entries(BUDGETS_MS).map(([grade, ms]) =>
      summarise(
        grade,
        ms,
        rows.filter((row) => row.grade === grade),
      ),
    ),
  );
  printTable(
    ["Task", "Grade", "Capabilities", "Least cost", "Found", "Lower bound", "ms"],
    rows.map((row) => [
      row.name,
      row.grade,
      row.capabilities,
      row.leastCost,
      row.cost,
      row.lowerBound,
      row.ms.toFixed(0),
    ]),
  );
  for (const { name, fault } of rows.filter((row) => row.fault)) {
    console.error(`${name}: ${fault}.`);
    process.exitCode = 1;
  }
}

const folder = fileURLToPath(new URL("../../../shared/data/state-change/", import.meta.url));
if (existsSync(folder)) await run(folder);
else console.log("Skipped: ../shared/data/state-change is not here.");
