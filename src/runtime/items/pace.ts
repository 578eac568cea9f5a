import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { eachBySlice, isLong, type Sliced } from "./slices.js";

/**
 * What a session has left half done on a long list, while it gives way to the rest of its process. A crash may lose any
 * of it between two slices, so the journal must be sound there, and the next session must find the work again.
 */
export class Pace {
  /** They are finished in order, before any track moves. */
  readonly chores: Sliced[] = [];
  /** A pass through the checkpoint. It goes on whenever nothing is in flight. */
  checkpoint: Sliced<boolean> | undefined;
  /** How many tracks have been moved since the run last gave way. */
  moves = 0;
  isGivingWay = false;
  isPastDeadline = false;
}

export function giveWay(session: Session): void {
  const { pace } = session;
  if (pace.isGivingWay || session.suspended) return;
  pace.isGivingWay = true;
  const goOn = (): void => {
    pace.isGivingWay = false;
    pace.moves = 0;
  };
  session.ask((ticket) => ({ type: "giveWay", ticket }), { steps: [], write: false, answer: goOn, onDrop: goOn });
}

/** Does its first slice now, unless another chore comes first. */
export function beginChore({ pace }: Session, chore: Sliced): void {
  if (pace.chores.length > 0 || !chore.next().done) pace.chores.push(chore);
}

/** Returns whether the run must give way before it does anything else. */
export function workOnChores(session: Session): boolean {
  const { chores, isGivingWay } = session.pace;
  if (chores.length === 0 || isGivingWay) return isGivingWay;
  if (!session.suspended && chores[0]?.next().done) chores.shift();
  giveWay(session);
  return true;
}

/**
 * Does something to each of these tracks, before any of them moves again. In a long list only the run's own track and
 * those that await an answer have it done at once.
 */
export function sweep(
  session: Session,
  tracks: readonly Track[],
  work: (track: Track) => void,
  onEnd?: () => void,
): void {
  const { state, pace, outstanding } = session;
  if (!isLong(state)) {
    for (const track of tracks) work(track);
    onEnd?.();
    return;
  }
  const busy = new Set([
    state.root,
    ...[...outstanding.values()].flatMap(({ steps }) => steps.map(({ track }) => track)),
  ]);
  const rest: Track[] = [];
  for (const track of tracks) {
    if (busy.has(track)) work(track);
    else rest.push(track);
  }
  pace.checkpoint = undefined;
  pace.chores.push(
    (function* (): Sliced {
      yield* eachBySlice(rest, work);
      onEnd?.();
    })(),
  );
}
