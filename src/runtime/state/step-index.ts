import type { Step } from "./step.js";
import type { Track } from "./track.js";

/** How the ids of an item's steps begin. */
export function prefixOf({ item }: Track): string {
  return item === undefined ? "" : `i${item}.`;
}

/** Every step that a run has had, by id. The first steps of items take no room here, as their ids say where they are. */
export class StepIndex {
  private readonly added = new Map<string, Step>();
  items: readonly Track[] = [];

  add(step: Step): void {
    this.added.set(step.id, step);
  }

  get(id: string): Step | undefined {
    const step = this.added.get(id);
    if (step !== undefined || this.items.length === 0) return step;
    return this.items[Number.parseInt(id.slice(1), 10)]?.firstSteps.find((first) => first.id === id);
  }

  isCompensation(id: string): boolean {
    return this.added.get(id)?.compensates !== undefined;
  }

  values(): Iterable<Step> {
    return this.items.length === 0 ? this.added.values() : this.withItems();
  }

  private *withItems(): Generator<Step> {
    yield* this.added.values();
    for (const { firstSteps } of this.items) for (const step of firstSteps) yield step;
  }
}
