import type { Operator, Problem } from "../../problem.js";
import { atMost } from "../../tolerance.js";
import { possibleAncestors } from "./ancestors.js";
import { gateWrites } from "./mandatory.js";
import type { Tick } from "./meter.js";
import { relevantOperators, servesOthers } from "./relevant.js";
import type { Action, Task } from "./task.js";

type Draft = Action & { needs: number[]; provides: number[]; removes: number[] };

/** Turns every rule about order into facts, so that the searches see plain STRIPS. The problem's facts keep their numbers. */
export function encode(problem: Problem, tick: Tick): Omit<Task, "factOf"> {
  return new Encoding(problem, tick).task();
}

class Encoding {
  private factCount: number;
  private readonly given: number[];
  private readonly goal: number[];
  private readonly actions: Draft[] = [];
  private readonly byOperator = new Map<number, Draft[]>();
  /** For each verifier, the operator that it checks. */
  private readonly writes = new Map<Action, number>();
  private readonly mereChecks = new Set<Action>();
  private readonly mandatory: ReadonlySet<number>;

  constructor(
    private readonly problem: Problem,
    private readonly tick: Tick,
  ) {
    this.factCount = problem.factCount;
    this.given = [...problem.given];
    this.goal = [...problem.goal];
    this.mandatory = new Set(problem.mandatory.flat());
  }

  task(): Omit<Task, "factOf"> {
    relevantOperators(this.problem, this.tick).forEach((relevant, operator) => {
      if (relevant) this.addWithVerifier(operator);
    });
    this.encodeAfter();
    const doneFacts = this.problem.mandatory.map((group) => this.encodeGroup(group));
    const task = { factCount: this.factCount, actions: this.actions, given: this.given, goal: this.goal };
    return doneFacts.length === 0 ? task : { ...task, actions: gateWrites(task, doneFacts, this.tick) };
  }

  private add(operator: number): Draft | undefined {
    this.tick();
    const source = this.problem.operators[operator] as Operator;
    if (source.uses.some(({ pool, units }) => units > atMost(this.problem.pools[pool]?.capacity ?? 0)))
      return undefined;
    const action: Draft = {
      operator,
      source,
      needs: [...source.needs],
      provides: [...source.provides],
      removes: [...source.removes],
      mandatoryRead: !source.write && this.mandatory.has(operator),
      unchecked: undefined,
    };
    this.actions.push(action);
    const copies = this.byOperator.get(operator) ?? [];
    copies.push(action);
    this.byOperator.set(operator, copies);
    return action;
  }

  /** The verifier runs while the write's facts still hold, and before the write is used again. */
  private addWithVerifier(operator: number): void {
    const write = this.add(operator);
    if (write?.source.verifier === undefined) return;
    const checked = this.factCount++;
    const unchecked = this.factCount++;
    this.given.push(checked);
    this.goal.push(checked);
    write.needs.push(checked);
    write.removes.push(checked);
    write.provides.push(unchecked);
    const verifier = this.add(write.source.verifier);
    if (!verifier) return;
    this.writes.set(verifier, operator);
    if (!servesOthers(verifier.source, write.source)) {
      this.mereChecks.add(verifier);
      verifier.provides = [];
      verifier.mandatoryRead = false;
    }
    verifier.needs = verifier.needs.concat(write.provides);
    verifier.removes.push(unchecked);
    verifier.provides.push(checked);
    verifier.unchecked = unchecked;
  }

  /** A verifier comes first only where it cannot depend on the later step. `loosen` orders the other cases. */
  private encodeAfter(): void {
    const followers = new Map<number, Draft[]>();
    for (const action of this.actions) {
      for (const first of action.source.after) {
        if (first === action.operator || first === this.writes.get(action)) continue;
        const later = followers.get(first) ?? [];
        later.push(action);
        followers.set(first, later);
      }
    }
    for (const [first, later] of followers) {
      for (const action of this.byOperator.get(first) ?? []) if (!this.writes.has(action)) this.order(action, later);
    }
    for (const verifier of this.actions.filter((action) => this.writes.has(action) && followers.has(action.operator))) {
      const task = { factCount: this.factCount, actions: this.actions, given: this.given };
      const ancestors = possibleAncestors(task, [verifier], this.tick);
      this.order(verifier, followers.get(verifier.operator)?.filter((action) => !ancestors.has(action)) ?? []);
    }
  }

  /** The first action needs a permit, which any of the later ones takes away for good. */
  private order(first: Draft, later: readonly Draft[]): void {
    const permit = this.factCount++;
    this.given.push(permit);
    first.needs.push(permit);
    for (const action of later) action.removes.push(permit);
  }

  private encodeGroup(group: readonly number[]): number {
    const done = this.factCount++;
    this.goal.push(done);
    for (const operator of group) {
      for (const action of this.byOperator.get(operator) ?? [])
        if (!this.mereChecks.has(action)) action.provides.push(done);
    }
    return done;
  }
}
