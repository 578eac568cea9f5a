import type { TotalUse } from "../../model/total.js";
import { windowEnd } from "../../planner/time/window.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { keyOf } from "./recall.js";
import { Reckoning, recordedUses, totalOf } from "./uses.js";

/** The uses of a write in doubt whose windows it has left by then. Others may have taken its room in those. */
export function lapsedUses(session: Session, write: Step, now = session.now): TotalUse[] {
  const { doubt, counted } = write;
  if (!doubt || counted === undefined) return [];
  return recordedUses(session, write).filter((use) => windowEnd(totalOf(session, write, use) ?? {}, counted.at) <= now);
}

/** The same claims on the figures of now. */
export function renewedUses(session: Session, write: Step, lapsed: readonly TotalUse[]): TotalUse[] | "unread" {
  const reckoning = aheadInBatch(session, write);
  const uses = lapsed.flatMap(({ binds, roomAt, ...use }) => {
    const known = session.recall.known(use);
    // An older figure has the write itself in it.
    if (known !== undefined && known.from > (write.counted?.at ?? 0))
      return { ...use, used: known.used + reckoning.ahead(use) };
    const total = totalOf(session, write, use);
    if (total !== undefined) session.recall.want(total, use.by, write.track);
    return [];
  });
  return uses.length < lapsed.length ? "unread" : uses;
}

/** All the uses of a write: these, and the recorded ones for its other totals. */
export function withRecorded(session: Session, write: Step, uses: readonly TotalUse[] = []): TotalUse[] {
  return recordedUses(session, write).map((old) => uses.find((use) => keyOf(use) === keyOf(old)) ?? old);
}

/** A batch goes again whole or not at all, so an item that has no room must be found before any is admitted. */
function aheadInBatch(session: Session, { batchKey, track }: Step): Reckoning {
  const reckoning = new Reckoning();
  if (batchKey === undefined) return reckoning;
  const { lostBatches, state } = session;
  const batch = lostBatches.get(batchKey) ?? [...state.steps.values()].filter((step) => step.batchKey === batchKey);
  lostBatches.set(batchKey, batch);
  for (const other of batch) {
    const isToGo = other.batchKey === batchKey && other.status !== "RUNNING" && other.status !== "IN_DOUBT";
    if (isToGo && (other.track.item ?? 0) < (track.item ?? 0)) reckoning.add(lapsedUses(session, other));
  }
  return reckoning;
}
