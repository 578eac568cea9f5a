import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";

interface ResourceUse {
  readers: number;
  writing: boolean;
  waiters: Set<Track>;
}

/** Positions in the journal at which writes became known. */
interface Change {
  /** Absent for another run. */
  by: Track | undefined;
  position: number;
  /** Of the last write before it that was not by the same track, or -1. */
  byOthers: number;
  /** Of the last write by another run, or -1. */
  elsewhere: number;
}

/** Keeps one run's own steps out of each other's way. Other runs are kept out by the store's locks and pools. */
export class Traffic {
  /** Steps set aside until their batch fills or their pool units arrive. */
  readonly queued = new Set<Step>();
  /** Steps gathered for a batch, by what they must have in common. */
  readonly batches = new Map<string, Step[]>();
  /** Writes in doubt that wait to be sent again, with the resources whose locks an earlier session gave up. */
  readonly unlocked = new Map<Step, readonly string[]>();
  /** Items that wait for one of the run's calls to end. */
  readonly throttled = new Set<Track>();
  /** The resources that have been written in this session, or that a lock has reported as written. */
  readonly changed = new Map<string, Change>();
  /** No write that a lock has reported has a higher mark. */
  markElsewhere: number | undefined;
  private readonly uses = new Map<string, ResourceUse>();
  /** The resources of writes that have been gathered for a batch. */
  private readonly booked = new Map<Step, readonly string[]>();
  private throttledInTurn: Iterator<Track, undefined> | undefined;

  /** Takes out the item that has waited longest. A new iterator would first step over all that have been taken. */
  nextThrottled(): Track | undefined {
    if (this.throttled.size === 0) return undefined;
    this.throttledInTurn ??= this.throttled.values();
    const track = this.throttledInTurn.next().value as Track;
    this.throttled.delete(track);
    return track;
  }

  /** False when another step has one of these resources. The track is then woken when that ends. */
  isFree(step: Step, resources: readonly string[]): boolean {
    for (const resource of resources) {
      const use = this.uses.get(resource);
      if (use === undefined) continue;
      if (use.writing || (step.isWrite && use.readers > 0)) {
        use.waiters.add(step.track);
        return false;
      }
    }
    return true;
  }

  noteChange(resource: string, by: Track | undefined, position: number): void {
    const elsewhere = by === undefined ? position : this.changedElsewhere([resource]);
    this.changed.set(resource, { by, position, byOthers: this.changedUnder(by, resource), elsewhere });
  }

  /** When another run was last found to have written any of these, or -1. */
  changedElsewhere(resources: readonly string[] = []): number {
    return resources.reduce((last, resource) => Math.max(last, this.changed.get(resource)?.elsewhere ?? -1), -1);
  }

  /** When someone other than `track` last wrote the resource, or -1. The track's own later write does not hide that. */
  changedUnder(track: Track | undefined, resource: string): number {
    const change = this.changed.get(resource);
    if (change === undefined) return -1;
    return change.by === track ? change.byOthers : change.position;
  }

  occupy(step: Step, resources: readonly string[]): void {
    for (const resource of resources) {
      const use = this.uses.get(resource) ?? { readers: 0, writing: false, waiters: new Set<Track>() };
      if (step.isWrite) use.writing = true;
      else use.readers++;
      this.uses.set(resource, use);
    }
  }

  /** A gathered write keeps its resources, so that no other item reads for a turn that it cannot have. */
  book(step: Step, resources: readonly string[]): void {
    this.occupy(step, resources);
    this.booked.set(step, resources);
  }

  /** It wakes nobody: the write is about to take the resources, or else the waiters are stragglers. */
  unbook(step: Step): void {
    for (const resource of this.booked.get(step) ?? []) {
      const use = this.uses.get(resource);
      if (use !== undefined) use.writing = false;
    }
    this.booked.delete(step);
  }

  /** Wakes one waiter for each resource that is now free: waking all would be quadratic in a long list. */
  vacate(step: Step, resources: readonly string[], wake: Set<Track>): void {
    for (const resource of resources) {
      const use = this.uses.get(resource);
      if (use === undefined) continue;
      if (step.isWrite) use.writing = false;
      else use.readers--;
      // A read made again is for its own track's write. If all that wait read first, each write would outdate them all.
      const keepsTurn = step.reopened !== undefined && use.waiters.size > 0;
      if (!use.writing && use.readers === 0 && !keepsTurn) this.wakeNext(resource, use, wake);
    }
  }

  /** With nothing in flight, a waiter that was woken did not take its turn. Returns whether anyone is next. */
  wakeStragglers(wake: Set<Track>): boolean {
    let woken = false;
    for (const [resource, use] of this.uses) {
      if (!use.writing) woken = this.wakeNext(resource, use, wake) || woken;
    }
    return woken;
  }

  private wakeNext(resource: string, use: ResourceUse, wake: Set<Track>): boolean {
    const [next] = use.waiters;
    if (next === undefined) {
      this.uses.delete(resource);
      return false;
    }
    use.waiters.delete(next);
    wake.add(next);
    return true;
  }
}
