import type { ListedWrite, RunEvent, ValueRef } from "../../model/events.js";
import type { Binding, Plan } from "../../model/plan.js";

/** One fact of one step or item, as it was last read. */
interface Reading {
  ref: ValueRef | undefined;
  /** Its values since the last change that was not made by time alone. */
  sameAs: Set<ValueRef | undefined>;
  hasChanged: boolean;
}

/** What the run had read since, of a fact that a confirmation showed. */
export interface LaterValue {
  name: string;
  ref: ValueRef | undefined;
  path: readonly string[];
}

/** Follows each fact from one reading to the next. */
export class Readings {
  private readonly bySource = new Map<string, Reading>();
  private readonly byValue = new Map<string, Reading>();
  private readonly reread = new Set<ValueRef | undefined>();
  /** A plan from elsewhere may rename a fact or take a part of it, and its steps keep their ids. */
  private readonly bindings = new Map<string, readonly Binding[]>();
  private hasItems = false;

  addPlan(plan: Plan): void {
    for (const { id, bindings = [] } of plan.goalId === undefined ? plan.steps : []) this.bindings.set(id, bindings);
  }

  follow(event: RunEvent): void {
    if (event.type === "PLAN_STEP_COMPLETED") {
      for (const [name, ref] of event.outputs) {
        this.note(this.trackOf(event.stepId), event.stepId, name, ref, event.byTimeAlone?.includes(name));
      }
    } else if (event.type === "ITEMS_FOUND") {
      this.hasItems = true;
      event.items.forEach((inputs, index) => {
        const item = (event.from ?? 0) + index;
        for (const [name, ref] of inputs) this.note(`i${item}.`, `i${item}.`, name, ref);
      });
    } else if (event.type === "ITEM_CHANGED") {
      for (const [name, ref] of event.inputs) this.note(`i${event.item}.`, `i${event.item}.`, name, ref);
    }
  }

  /** Whether a second reading gave this value in place of another. */
  isRevision(ref: ValueRef | undefined): boolean {
    return this.reread.has(ref ?? undefined);
  }

  since({ stepId, facts }: ListedWrite): LaterValue[] {
    return facts.flatMap(([name, ref]) => {
      const binding = this.bindings.get(stepId)?.find((each) => each.name === name);
      const reading =
        binding?.step === undefined
          ? this.byValue.get(JSON.stringify([this.trackOf(stepId), name, ref]))
          : this.bySource.get(JSON.stringify([binding.step, binding.fact ?? name]));
      if (!reading?.hasChanged || reading.sameAs.has(ref ?? undefined)) return [];
      return [{ name, ref: reading.ref, path: binding?.path ?? [] }];
    });
  }

  private note(track: string, source: string, name: string, stored: ValueRef | undefined, byTimeAlone = false): void {
    const ref = stored ?? undefined;
    const key = JSON.stringify([source, name]);
    const reading = this.bySource.get(key) ?? { ref, sameAs: new Set(), hasChanged: false };
    if (reading.ref !== ref) {
      this.reread.add(ref);
      if (!byTimeAlone) Object.assign(reading, { sameAs: new Set(), hasChanged: true });
    }
    reading.ref = ref;
    reading.sameAs.add(ref);
    this.bySource.set(key, reading);
    this.byValue.set(JSON.stringify([track, name, ref]), reading);
  }

  private trackOf(stepId: string): string {
    return this.hasItems ? itemPrefixOf(stepId) : "";
  }
}

/** Items' steps are named `i<item>.…`. */
export function itemPrefixOf(stepId: string): string {
  return /^i\d+\./.exec(stepId)?.[0] ?? "";
}
