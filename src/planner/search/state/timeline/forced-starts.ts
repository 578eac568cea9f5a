import { OpenLandmarks } from "../bounds/open-landmarks.js";
import { type Action, flagsOf, type Task } from "../task/task.js";
import type { Moment } from "./moment.js";

/**
 * Partial-order reduction. A harmless action disturbs no other and loses nothing by starting early. So if a fact
 * must still be provided, and all its providers are harmless and ready, one of them starts now and no other move
 * need be tried. Without this, n independent reads would make 2^n moments.
 */
export class ForcedStarts {
  private readonly landmarks: OpenLandmarks;
  private readonly harmless: boolean[];

  constructor(private readonly task: Task) {
    this.landmarks = new OpenLandmarks(task);
    const removable = flagsOf(
      task.actions.flatMap((action) => action.removes),
      task.factCount,
    );
    const hasMandatoryRead = task.actions.some((action) => action.mandatoryRead);
    this.harmless = task.actions.map(
      ({ needs, provides, removes, source, mandatoryRead }) =>
        removes.length + source.uses.length + source.resources.length === 0 &&
        !source.opensAt &&
        !mandatoryRead &&
        !(source.write && hasMandatoryRead) &&
        ![...needs, ...provides].some((fact) => removable[fact]),
    );
  }

  /** The actions of which one must start now, if there is such a set. */
  at({ running }: Moment, holds: Uint8Array): readonly number[] | undefined {
    if (!this.harmless.includes(true)) return undefined;
    const coming = new Set(running.flatMap((step) => step.claims));
    const isReady = (index: number): boolean =>
      this.harmless[index] === true && (this.task.actions[index] as Action).needs.every((fact) => holds[fact]);
    return this.landmarks.findProviders((fact) => holds[fact] === 1 || coming.has(fact), isReady);
  }
}
