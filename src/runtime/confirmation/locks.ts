import { SLICE } from "../items/sizes.js";
import { isLong } from "../items/slices.js";
import type { Input } from "../protocol.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { NO_WRITE_MARK, writeMarkOf } from "../state/write-marks.js";

/** Asks for every lock at once, so that a run never waits for one while it holds another. */
export function requestLocks(session: Session, tracks: readonly Track[], wanted: readonly string[]): boolean {
  if (wanted.every((resource) => session.locks.has(resource))) return false;

  // A long list gives up the locks of its earlier waves. Any track that still needs one asks for it again.
  const isTooMany = isLong(session.state) && session.locks.size + wanted.length > SLICE;
  const resources = new Set(isTooMany ? wanted : [...session.locks, ...wanted]);
  let readSince = session.options.writeMark ?? NO_WRITE_MARK;
  for (const track of tracks) {
    for (const step of track.steps) if (step.holds && !step.isWrite) readSince = Math.min(readSince, writeMarkOf(step));
  }
  session.locks = new Set();
  session.cleared.clear();
  session.ask((ticket) => ({ type: "lock", ticket, resources: [...resources], readSince }), {
    steps: [],
    write: false,
    answer(input: Input): void {
      session.locks = resources;
      if (input.type === "locked") session.options.writeMark = input.writeMark ?? session.options.writeMark;
      for (const resource of input.type === "locked" ? input.changed : []) {
        session.traffic.noteChange(resource, undefined, session.state.position);
      }
    },
  });
  return true;
}

/** Takes the locks of writes in doubt, which never pass the checkpoint. Returns whether any was waiting. */
export function lockForResending(session: Session): boolean {
  const { unlocked } = session.traffic;
  if (unlocked.size === 0) return false;
  const tracks = [...new Set([...unlocked.keys()].map((step) => step.track))];
  if (requestLocks(session, tracks, [...unlocked.values()].flat())) return true;
  unlocked.clear();
  for (const track of tracks) session.state.dirty.add(track);
  return true;
}
