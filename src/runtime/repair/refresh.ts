import { factsRestedOn } from "../../policy/write-meaning.js";
import { branchesOf } from "../goal-conditions.js";
import type { Session } from "../session.js";
import { reach, readsFedBy, readsFeeding } from "../state/graph.js";
import type { Source, Step } from "../state/step.js";
import type { Track } from "../state/track.js";

interface UnsentWrite {
  step: Step;
  decision?: { resources?: readonly string[] };
}

/** A person is not asked the same thing again only because time has passed. */
export function canReadAgain(step: Step): boolean {
  return step.status === "COMPLETED" && step.completedBy !== "answer" && step.verifies === undefined;
}

/**
 * Reopens the reads behind these writes' guards, summaries, contexts and resources, if the run has waited since
 * they were made or someone else has written one of the resources. Returns whether it did.
 */
export function refreshStaleReads(session: Session, track: Track, writes: readonly UnsentWrite[]): boolean {
  const { state, traffic } = session;
  const waits = state.waitsOf(track);
  if (waits === 0 && traffic.changed.size === 0) return false;

  let changedAt = -1;
  for (const resource of writes.flatMap((write) => write.decision?.resources ?? [])) {
    changedAt = Math.max(changedAt, traffic.changedUnder(track, resource));
  }
  if (waits === 0 && changedAt < 0) return false;

  const reads = readsBehind(
    writes.flatMap(({ step }) => [...readsFeeding(step, restsOn(session, step)), ...readsCallingFor(session, step)]),
  );
  const overtaken = reads.some((read) => read.checkedAtPosition <= changedAt);
  if (!overtaken && reads.every((read) => read.checkedAfterWaits === waits)) return false;
  session.emit("READS_REOPENED", { stepIds: reads.map((read) => read.id), force: overtaken || undefined });
  return true;
}

/** The reads behind the goal's condition for what this write provides. Once the track has written, they might only show that. */
function readsCallingFor(session: Session, write: Step): Step[] {
  const { applied, doubts } = write.track;
  if (applied.length + doubts.size > 0) return [];
  const provides = session.capabilityOf(write)?.provides ?? [];
  return branchesOf(session, write.track)
    .filter(({ step, fact }) => step === undefined && fact !== undefined && provides.includes(fact))
    .flatMap(({ sources }) => sources.map(({ step, fact }) => (step?.isDone ? step : write.track.providers.get(fact))))
    .flatMap((read) => (read === undefined || read.isWrite ? [] : read));
}

export function restsOn(session: Session, write: Step): readonly string[] {
  const capability = session.capabilityOf(write);
  return capability === undefined ? [] : factsRestedOn(capability);
}

/** The reads behind what a write rests on. A compensation holds only values, so its write or its track says whose they are. */
export function readSources(session: Session, step: Step): Source[] {
  const names = restsOn(session, step);
  const write = step.compensates;
  const sources = step.sources.filter(({ name }) => names.includes(name));
  const behind = (source: Source): Source[] => {
    if (write === undefined) return [source];
    if (step.doubt || write.output(source.name) !== undefined) return [];
    const { name } = source;
    return [
      write.sources.find((each) => each.name === name) ?? { name, fact: name, step: step.track.providers.get(name) },
    ];
  };
  return sources.flatMap(behind).filter(({ step: read }) => read?.status === "COMPLETED" && !read.isWrite);
}

/** Reopens every read that a track's unsent writes rest on, so that a person is shown fresh values. */
export function refreshAllReads(session: Session, track: Track): void {
  const unsent = track.steps.filter((step) => step.isWrite && step.status === "PENDING" && !step.doubt);
  const reads = readsBehind(unsent.flatMap((step) => readsFeeding(step)));
  if (reads.length > 0) session.emit("READS_REOPENED", { stepIds: reads.map((read) => read.id) });
}

/** These reads and those that fed them, as far back as a write or a person's answer. */
export function readsBehind(nearest: readonly Step[]): Step[] {
  const behind = reach(nearest, (read) => (read.completedBy === "answer" ? [] : readsFeeding(read)));
  return [...behind].filter(canReadAgain);
}

/** A fact was read again and differs, so what was derived from it is worked out again. */
export function reopenDerived(session: Session, step: Step): void {
  const derived = readsFedBy(step).filter(canReadAgain);
  if (derived.length > 0 && !step.track.isStopping) {
    session.emit("READS_REOPENED", { stepIds: derived.map((read) => read.id) });
  }
}
