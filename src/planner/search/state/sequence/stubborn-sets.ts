import { OpenLandmarks } from "../bounds/open-landmarks.js";
import type { StateSpace } from "../space/state-space.js";
import { type Action, actionsByFact, type Task } from "../task/task.js";

/** After this many states the pruning stays on only if it has cut at least `MIN_SAVING` of the actions. */
const TRIAL_STATES = 200;
const MIN_SAVING = 0.15;

/**
 * Partial-order reduction: of independent actions it tries one order only, and keeps a cheapest sequence. The set
 * starts from the providers of a missing goal. An action in it that cannot run brings in the providers of a missing
 * need. One that can run brings in the actions that it would disable, and those that would undo it.
 */
export class StubbornSets {
  private readonly providers: number[][];
  private readonly readers: number[][];
  private readonly removers: number[][];
  private readonly landmarks: OpenLandmarks;
  /** The actions that remove nothing, and provide nothing that is ever removed. */
  private readonly harmless: ReadonlySet<number>;
  private readonly actions: readonly Action[];
  /** Each action, and each list of actions, is marked with the number of the last state whose set took it. */
  private readonly marks: Int32Array;
  private readonly taken: Record<"providers" | "readers" | "removers", Int32Array>;
  private states = 0;
  private offered = 0;
  private kept = 0;

  constructor(
    private readonly task: Task,
    private readonly space: StateSpace,
  ) {
    const { factCount } = task;
    this.actions = task.actions.map((action) => ({
      ...action,
      removes: action.removes.filter((fact) => !action.provides.includes(fact)),
    }));
    this.landmarks = new OpenLandmarks(task);
    this.providers = this.landmarks.providers;
    this.readers = actionsByFact(task, "needs");
    this.removers = actionsByFact({ factCount, actions: this.actions }, "removes");
    const isHarmless = ({ removes, provides }: Action): boolean =>
      removes.length === 0 && provides.every((fact) => this.removers[fact]?.length === 0);
    this.harmless = new Set(this.actions.flatMap((action, index) => (isHarmless(action) ? [index] : [])));
    this.marks = new Int32Array(task.actions.length);
    const marks = (): Int32Array => new Int32Array(factCount);
    this.taken = { providers: marks(), readers: marks(), removers: marks() };
  }

  get active(): boolean {
    return this.states < TRIAL_STATES || this.kept < (1 - MIN_SAVING) * this.offered;
  }

  /** Those of the `applicable` actions that are worth trying in a state, which must not be a goal. */
  prune(state: number, applicable: readonly number[]): readonly number[] {
    this.states++;
    const kept = this.harmlessProviders(state) ?? this.closure(state, applicable);
    this.offered += applicable.length;
    this.kept += kept.length;
    return kept;
  }

  /** The smallest kind of set: every provider of a fact that must come, if all can run and disturb nothing. */
  private harmlessProviders(state: number): readonly number[] | undefined {
    const { space, harmless } = this;
    if (harmless.size === 0) return undefined;
    return this.landmarks.findProviders(
      (fact) => space.holds(state, fact),
      (action) => harmless.has(action) && space.holdsAll(state, (this.actions[action] as Action).needs),
    );
  }

  private closure(state: number, applicable: readonly number[]): readonly number[] {
    const mark = this.states;
    const members: number[] = [];
    const take = (role: keyof typeof this.taken, fact: number): void => {
      if (this.taken[role][fact] === mark) return;
      this.taken[role][fact] = mark;
      for (const action of this[role][fact] as number[]) {
        if (this.marks[action] !== mark) members.push(action);
        this.marks[action] = mark;
      }
    };
    take("providers", this.missing(state, this.task.goal));
    for (const member of members) {
      const { needs, removes, provides } = this.actions[member] as Action;
      const missing = this.missing(state, needs);
      if (missing >= 0) {
        take("providers", missing);
        continue;
      }
      for (const fact of removes) take("readers", fact);
      for (const fact of provides) take("removers", fact);
    }
    return applicable.filter((action) => this.marks[action] === mark);
  }

  /** A fact that does not hold, by preference one whose providers are in the set already. -1 if all hold. */
  private missing(state: number, facts: readonly number[]): number {
    let first = -1;
    for (const fact of facts) {
      if (this.space.holds(state, fact)) continue;
      if (this.taken.providers[fact] === this.states) return fact;
      if (first < 0) first = fact;
    }
    return first;
  }
}
