import { groupBy } from "../../model/multimap.js";
import { eachOf } from "../items/list.js";
import { giveWay } from "../items/pace.js";
import { SLICE } from "../items/sizes.js";
import type { Sliced } from "../items/slices.js";
import { stopAll } from "../items/stop.js";
import type { Session } from "../session.js";
import type { Track } from "../state/track.js";
import { Reckoning } from "../totals/uses.js";
import { type Assessment, judgeAsBatches, needsAsking, standsAlone } from "./assess.js";
import { assessHeld, clear, inListOrder, isCritical, lock } from "./checkpoint.js";
import { limitsReach, Reach } from "./reach.js";
import { Request } from "./request.js";

/**
 * The checkpoint of a long list, which cannot judge all of its items at once. It first *surveys* them, a slice at a time,
 * and keeps only what decides for the whole list: whether anyone must be asked, and what the writes reach. Then it
 * either lists them all in one confirmation, or takes them through in *waves*: each is judged again, locked, read again
 * and written before the next begins.
 */
export function passInWaves(session: Session): boolean {
  const { pace, recall, outstanding } = session;
  pace.checkpoint ??= pass(session);
  const { done, value } = pace.checkpoint.next();
  if (done) pace.checkpoint = undefined;
  else if (outstanding.size === 0 && !recall.isWanting) giveWay(session);
  return done === true && value;
}

interface Survey {
  isAnyAsking: boolean;
  isCritical: boolean;
  onlySkips: boolean;
  /** The tracks that need nobody, and those of them that may go while others wait for a person. */
  unasked: Track[];
  standingAlone: Track[];
  /** Under limits on reach: what each track's writes were counted as. */
  counted: Map<Track, string> | undefined;
}

/** It is resumed only when nothing is in flight, so at each yield the run does all that it can. */
function* pass(session: Session): Sliced<boolean> {
  const { state, held } = session;
  if (state.listing !== undefined) session.emit("CONFIRMATION_VOIDED", { reason: "The run has changed course." });
  while (held.size > 0) {
    const { position } = state;
    const tracks = inListOrder(held);
    const found = yield* survey(session, tracks);
    if (found === undefined) continue;
    const going = found.isAnyAsking ? found.standingAlone : found.unasked;
    if ((going.length === 0 && found.isAnyAsking) || (session.options.simulate && !found.onlySkips)) {
      if (yield* ask(session, tracks, found)) return state.openConfirmation !== undefined;
      continue;
    }
    const size = held.size;
    // Items that write alike go together, or each wave would end in a batch that is not full.
    for (const alike of groupBy(going, nextWriteOf).values()) {
      for (const wave of wavesOf(session, alike)) yield* letThrough(session, wave, found);
    }
    if (state.position === position && held.size === size) break;
  }
  return false;
}

function nextWriteOf({ ready }: Track): string {
  for (const step of ready) if (step.isWrite) return step.capabilityId;
  return "";
}

/** Each holds a whole number of batches. */
function* wavesOf(session: Session, tracks: readonly Track[]): Generator<readonly Track[]> {
  const limits = (tracks[0]?.steps ?? []).map(
    (step) => (step.isWrite && step.isUnfinished && session.capabilityOf(step)?.batch?.maxSize) || 1,
  );
  const batch = Math.min(Math.max(1, ...limits), eachOf(session)?.batch ?? Number.POSITIVE_INFINITY);
  const size = Math.ceil(SLICE / batch) * batch;
  for (let from = 0; from < tracks.length; from += size) yield tracks.slice(from, from + size);
}

/** Judges one wave, once the totals that it needs are known. `isSteady` is false if that changed any track's course. */
function* judgeWave(
  session: Session,
  wave: readonly Track[],
  reckoning: Reckoning,
): Sliced<{ assessments: Assessment[]; isSteady: boolean }> {
  const { state } = session;
  let isSteady = true;
  for (;;) {
    const { position } = state;
    const assessments = assessHeld(session, wave, reckoning);
    judgeAsBatches(session, assessments);
    isSteady &&= state.position === position;
    if (!session.recall.isWanting) return { assessments, isSteady };
    forget(assessments, reckoning);
    yield;
  }
}

function forget(assessments: readonly Assessment[], reckoning: Reckoning): void {
  for (const { listed, later } of assessments)
    for (const { totals } of [...listed, ...later]) reckoning.add(totals, -1);
}

/** Nothing if a track has changed course: it may take another goal, whose writes belong in the same confirmation. */
function* survey(session: Session, tracks: readonly Track[]): Sliced<Survey | undefined> {
  const counted = limitsReach(session) ? new Map<Track, string>() : undefined;
  const found: Survey = {
    isAnyAsking: false,
    isCritical: false,
    onlySkips: true,
    unasked: [],
    standingAlone: [],
    counted,
  };
  const [reckoning, reach] = [new Reckoning(), new Reach(session)];
  let isSteady = true;
  for (const wave of wavesOf(session, tracks)) {
    const judged = yield* judgeWave(session, wave, reckoning);
    isSteady &&= judged.isSteady;
    for (const assessment of judged.assessments) {
      note(session, found, assessment);
      if (counted === undefined || assessment.track.isStopping) continue;
      reach.add([...assessment.listed, ...assessment.later]);
      counted.set(assessment.track, reachOf(assessment));
    }
    yield;
  }
  if (!isSteady) return undefined;
  const error = counted?.size ? yield* reach.excess() : undefined;
  if (error === undefined) return found;
  stopAll(session, { cause: "reach", error });
  yield;
  return undefined;
}

function note(session: Session, found: Survey, assessment: Assessment): void {
  const { track, listed, later } = assessment;
  found.isCritical ||= isCritical(assessment);
  found.onlySkips &&= listed.length + later.length === 0;
  if (needsAsking(session, assessment)) {
    found.isAnyAsking = true;
    return;
  }
  found.unasked.push(track);
  if (standsAlone(assessment)) found.standingAlone.push(track);
}

function reachOf({ listed, later }: Assessment): string {
  return JSON.stringify([...listed, ...later].map(({ capability, decision }) => [capability.id, decision.resources]));
}

/** Returns false if a track changed course meanwhile, and then nobody was asked. */
function* ask(session: Session, tracks: readonly Track[], { isCritical }: Survey): Sliced<boolean> {
  const [request, reckoning] = [new Request(session), new Reckoning()];
  yield* request.begin();
  for (const wave of wavesOf(session, tracks)) {
    for (let isListed = false; !isListed; yield) {
      const { assessments, isSteady } = yield* judgeWave(session, wave, reckoning);
      if (!isSteady) return yield* afterGivingWay(false);
      isListed = request.add(assessments, isCritical);
      if (!isListed) forget(assessments, reckoning);
    }
  }
  yield* request.ask();
  return true;
}

function* afterGivingWay<Result>(result: Result): Sliced<Result> {
  yield;
  return result;
}

/** A track that is no longer as it was surveyed stays held, for the next survey. */
function* letThrough(session: Session, wave: readonly Track[], found: Survey): Sliced {
  const { state } = session;
  for (let isOver = false; !isOver; yield) {
    const { position } = state;
    const { assessments, isSteady } = yield* judgeWave(session, wave, new Reckoning());
    if (!isSteady) continue;
    const unasked = assessments.filter((assessment) => !needsAsking(session, assessment));
    found.isAnyAsking ||= unasked.length < assessments.length;
    const going = unasked.filter((assessment) => mayGo(found, assessment));
    if (going.length > 0 && lock(session, going)) continue;
    isOver = going.length === 0 || (yield* clear(session, going)) || state.position === position;
  }
}

function mayGo({ isAnyAsking, counted }: Survey, assessment: Assessment): boolean {
  const isAsCounted =
    counted === undefined || assessment.track.isStopping || counted.get(assessment.track) === reachOf(assessment);
  return isAsCounted && (!isAnyAsking || standsAlone(assessment));
}
