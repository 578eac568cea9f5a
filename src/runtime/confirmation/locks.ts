import { SLICE } from "../items/sizes.js";
import { isLong } from "../items/slices.js";
import type { Input } from "../protocol.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { NO_WRITE_MARK, writeMarkOf } from "../state/write-marks.js";

/** Asks for every lock at once, so that a run never waits for one while it holds another. */
export function requestLocks(session: Session, tracks: readonly Track[], wanted: readonly string[]): boolean {
  if (wanted.every((resource) => session.locks.has(resource))) return false;

  const { state } = session;
  // A long list gives up the locks of its earlier waves. Any track that still needs one asks for it again.
  const isTooMany = isLong(state) && session.locks.size + wanted.length > SLICE;
  // The store frees what is not asked for, and a track that is under way may have been locked for in an earlier session.
  const underWay = new Set(
    isLong(state) ? [state.root, ...tracks, ...[...state.sleeping].map(({ track }) => track)] : state.openTracks(),
  );
  const kept = [...underWay].flatMap((track) => writtenBy(session, track));
  const resources = new Set([...(isTooMany ? [] : session.locks), ...kept, ...wanted]);
  let readSince = session.options.writeMark ?? NO_WRITE_MARK;
  for (const track of underWay) {
    for (const step of track.steps) if (step.holds && !step.isWrite) readSince = Math.min(readSince, writeMarkOf(step));
  }
  const [held, ifFree] = [session.locks, sleepsOnLocks(session) || undefined];
  session.locks = new Set();
  session.cleared.clear();
  const ticket = session.ask((ticket) => ({ type: "lock", ticket, resources: [...resources], readSince, ifFree }), {
    steps: [],
    write: false,
    answer(input: Input): void {
      session.locks = input.type === "lockBusy" ? held : resources;
      if (input.type === "lockBusy") session.lockRequest = { ticket, busyAt: state.position };
      if (input.type !== "locked") return;
      const { options, traffic } = session;
      const { changed, changedAt = Number.POSITIVE_INFINITY, writeMark = options.writeMark } = input;
      options.writeMark = writeMark;
      if (changed.length > 0) traffic.markElsewhere = Math.max(traffic.markElsewhere ?? 0, changedAt);
      for (const resource of changed) traffic.noteChange(resource, undefined, state.position);
    },
  });
  session.lockRequest = { ticket };
  return true;
}

/** Whether more locks must be left until a sleeper has moved. Waiting for them would give up those of its writes. */
export function putsLocksOff(session: Session): boolean {
  return session.lockRequest?.busyAt === session.state.position && sleepsOnLocks(session);
}

export function sleepsOnLocks(session: Session): boolean {
  for (const { track } of session.state.sleeping) if (writtenBy(session, track).length > 0) return true;
  return false;
}

export function stopAwaitingLocks(session: Session): void {
  const { lockRequest, outstanding } = session;
  if (lockRequest !== undefined && outstanding.has(lockRequest.ticket)) session.drop(lockRequest.ticket);
}

/** The resources of the writes that it has begun. */
export function writtenBy({ vault }: Session, { steps }: Track): string[] {
  return steps.flatMap((step) =>
    step.isWrite && step.calls > 0 ? step.resources.map((ref) => String(vault.get(ref))) : [],
  );
}

/** Takes the locks of writes in doubt, which never pass the checkpoint. Returns whether any was waiting. */
export function lockForResending(session: Session): boolean {
  const { unlocked } = session.traffic;
  if (unlocked.size === 0 || putsLocksOff(session)) return false;
  const tracks = [...new Set([...unlocked.keys()].map((step) => step.track))];
  if (requestLocks(session, tracks, [...unlocked.values()].flat())) return true;
  unlocked.clear();
  for (const track of tracks) session.state.dirty.add(track);
  return true;
}
