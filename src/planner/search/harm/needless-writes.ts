import { memoise } from "../../../model/memoise.js";
import { append } from "../../../model/multimap.js";
import { type Producer, Reachability } from "../../discover/reachability.js";
import { operatorAt } from "../figures.js";
import type { Problem, Solution } from "../problem.js";

type Reads = NonNullable<Problem["reads"]>;

/** The writes of a plan, as operators, split by whether reads could take their place. */
export interface Writes {
  needless: number[];
  /** With these and the allowed reads, the goal is reached without any of the needless ones. */
  needed: number[];
}

/** A write is needless if the goal is reached without it by allowed reads and the plan's other writes. */
export function sortWrites(problem: Problem, solution: Solution): Writes {
  const used = solution.steps.map(({ operator }) => operator);
  const needed = new Set(used.filter((operator) => operatorAt(problem, operator).write));
  const needless: number[] = [];
  const { reads } = problem;
  if (reads === undefined || needed.size === 0) return { needless, needed: [...needed] };

  const vital = vitalWrites(problem, reads, solution);
  for (const write of [...needed].reverse()) {
    if (vital.has(write)) continue;
    // What is removable holds where this write stands only while the other writes stay, so such a write goes alone.
    const passing = operatorAt(problem, write).needs.filter((fact) => reads.removable.has(fact));
    if (passing.length > 0 && needless.length > 0) continue;
    const dropped = new Set([...needless, write]);
    const had = factsFromReads(problem, reads, passing, writesLeft(problem, reads, solution, dropped));
    if (!survives(problem, solution, dropped, had)) continue;
    const rest = used.filter((operator) => operator !== write);
    // A hard constraint that asks for the write is a reason of its own.
    if (problem.judge?.(rest, solution.figures) === Infinity) continue;
    needless.push(write);
    needed.delete(write);
    if (passing.length > 0) break;
  }
  return { needless, needed: [...needed] };
}

/** The writes that are needless in every plan, since reads alone give all that they provide. */
export function alwaysNeedless(problem: Problem): number[] {
  const { reads, operators } = problem;
  if (reads === undefined) return [];
  const readable = factsFromReads(problem, reads, [], []);
  const mandatory = new Set(problem.mandatory.flat());
  return operators.flatMap(({ write, provides }, index) =>
    write && !mandatory.has(index) && provides.every((fact) => readable.has(fact)) ? index : [],
  );
}

/** In linear time, writes that no reads could replace. In most plans that is every write, and nothing more is asked. */
function vitalWrites(problem: Problem, reads: Reads, { steps, goalSuppliers }: Solution): Set<number> {
  const operators = steps.map(({ operator }) => operatorAt(problem, operator));
  const written = new Set(operators.flatMap(({ write, provides }) => (write ? provides : [])));
  const sharedNeeds = needsOfEveryRead(reads);
  const vital = new Set(problem.mandatory.flat());
  /** By step of a read: the needs that any read in its place would have too. */
  const owed = new Map<number, number[]>();
  const demand = (fact: number, supplier: number): void => {
    const step = steps[supplier];
    if (step === undefined) return;
    const shared = sharedNeeds.get(fact);
    if (shared === undefined) vital.add(step.operator);
    else if (!written.has(fact)) for (const need of shared) append(owed, supplier, need);
  };
  for (const [place, fact] of problem.goal.entries()) demand(fact, goalSuppliers[place] as number);
  for (const [step, { operator, suppliers }] of [...steps.entries()].reverse()) {
    for (const [place, fact] of operatorAt(problem, operator).needs.entries()) {
      if (vital.has(operator) || owed.get(step)?.includes(fact)) demand(fact, suppliers[place] as number);
    }
  }
  return vital;
}

/** For each fact that a read provides, what all such reads need. */
const needsOfEveryRead = memoise(({ operators }: Reads) => {
  const shared = new Map<number, readonly number[]>();
  for (const { needs, provides } of operators) {
    for (const fact of provides) shared.set(fact, shared.get(fact)?.filter((need) => needs.includes(need)) ?? needs);
  }
  return shared;
});

/** What reads can give, helped by these writes. Of what can be removed, only `passing` is known to hold. */
function factsFromReads(
  { given }: Problem,
  { operators, removable }: Reads,
  passing: readonly number[],
  writes: readonly Producer<number>[],
): Set<number> {
  const start = [...given.filter((fact) => !removable.has(fact)), ...passing];
  return new Reachability<Producer<number>, number>([...operators, ...writes]).from(start).facts;
}

/** The plan's other writes, each with the needs that the dropped ones led to, and the facts that it gives for good. */
function writesLeft(
  problem: Problem,
  { removable }: Reads,
  { steps }: Solution,
  dropped: ReadonlySet<number>,
): Producer<number>[] {
  // Whether two writes may provide one fact is another rule's business.
  const theirs = new Set([...dropped].flatMap((write) => operatorAt(problem, write).provides));
  const downstream = new Set<number>();
  return steps.flatMap(({ operator, suppliers }, step) => {
    const { write, needs, provides } = operatorAt(problem, operator);
    const open = needs.filter((_, place) => downstream.has(suppliers[place] as number));
    if (dropped.has(operator) || open.length > 0) downstream.add(step);
    if (!write || dropped.has(operator)) return [];
    return { needs: open, provides: provides.filter((fact) => !removable.has(fact) && !theirs.has(fact)) };
  });
}

/** Whether the goal, the mandatory steps and the checks of the writes that stay still get their facts. */
function survives(
  problem: Problem,
  solution: Solution,
  dropped: ReadonlySet<number>,
  had: ReadonlySet<number>,
): boolean {
  const lost = new Set<number>();
  const lacks = (facts: readonly number[], suppliers: readonly number[]): boolean =>
    suppliers.some((supplier, place) => lost.has(supplier) && !had.has(facts[place] as number));
  for (const [step, { operator, suppliers, verifies }] of solution.steps.entries()) {
    if (!dropped.has(operator) && !lacks(operatorAt(problem, operator).needs, suppliers)) continue;
    if (problem.mandatory.some((group) => group.includes(operator))) return false;
    if (verifies !== undefined && !lost.has(verifies)) return false;
    lost.add(step);
  }
  return !lacks(problem.goal, solution.goalSuppliers);
}
