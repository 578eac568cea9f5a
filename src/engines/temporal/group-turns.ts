import { setTimeout as sleep } from "node:timers/promises";
import type { RunKey } from "../../store/store.js";
import type { RunGroup, TurnResult } from "./protocol.js";
import type { Rosters } from "./rosters.js";

const LOOK_MS = 15;
/** A roster that nobody has joined for this long is closed. */
const IDLE_MS = 300;

export interface GroupMeans {
  rosters: Rosters;
  /** It never rejects. Turns with the same `place` are one activity at Temporal. */
  takeTurn(run: RunKey, place: object): Promise<TurnResult>;
  /** Signals the run's own workflow, and says whether Temporal has heard. */
  wake(run: RunKey): Promise<boolean>;
  onError(error: unknown): void;
}

/**
 * Gives each run of a group a turn. One that needs another goes to a workflow of its own at once, whatever the rest are
 * doing. One that waits for a person needs none: their action starts it. It never rejects, and returns false if a run
 * may have been missed.
 */
export async function takeTurns(means: GroupMeans, group: RunGroup): Promise<boolean> {
  const { rosters } = means;
  const { tenant, roster: id } = group;
  const areSafe: Promise<boolean>[] = [];
  // This worker is stopping, is full or lacks a goal, so further runs had better go to another.
  let isBlocked = false;

  const seeTo = async (runId: string): Promise<boolean> => {
    const { run } = await means.takeTurn({ tenant, runId }, group);
    isBlocked ||= run === "blocked";
    return run === "ended" || run === "waiting" || means.wake({ tenant, runId });
  };
  /** A roster only grows, and begins with the group's own runs. Returns whether any was new. */
  const begin = (runIds: readonly string[]): boolean => {
    const added = runIds.slice(areSafe.length).map(seeTo);
    areSafe.push(...added);
    return added.length > 0;
  };

  begin(group.runIds);
  try {
    for (let idleMs = 0; id !== undefined; await sleep(LOOK_MS)) {
      const roster = await (isBlocked || idleMs >= IDLE_MS ? rosters.close(tenant, id) : rosters.read(tenant, id));
      idleMs = begin(roster?.runIds ?? []) ? 0 : idleMs + LOOK_MS;
      if (!roster?.isOpen) break;
    }
    if (!(await Promise.all(areSafe)).every(Boolean)) return false;
    if (id !== undefined) await rosters.delete(tenant, id);
    return true;
  } catch (error) {
    means.onError(error);
    // The turns go on. The next attempt finds them owned, and starts at once those that this one did not read.
    return false;
  }
}
