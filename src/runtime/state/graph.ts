import type { StepStatus } from "../../model/run.js";
import type { RunState } from "./run-state.js";
import type { Step } from "./step.js";
import { NONE } from "./step-record.js";
import { NO_MEMBERS } from "./track.js";

/** The one place where a step's status changes. It keeps every index true, at the cost of the step's own edges. */
export function setStatus(state: RunState, step: Step, status: StepStatus): void {
  const { track } = step;
  const wasDone = step.isDone;
  if (step.isUnfinished) track.unfinished--;
  step.status = status;
  if (step.isUnfinished) track.unfinished++;

  track.active = sorted(track.active, step, status === "RUNNING" || status === "WAITING");
  track.ready = sorted(track.ready, step, status === "PENDING" && step.unmet === 0);
  if (step.sleep !== undefined) {
    step.sleep = undefined;
    state.sleeping.delete(step);
  }
  step.question = undefined;

  if (wasDone !== step.isDone) {
    for (const dependent of step.dependents) changeUnmet(dependent, wasDone ? 1 : -1);
  }
  state.dirty.add(track);
}

/** One of a track's sets, with the step in it or not. */
function sorted(set: ReadonlySet<Step>, step: Step, isMember: boolean): ReadonlySet<Step> {
  if (set === NO_MEMBERS) return isMember ? new Set<Step>().add(step) : set;
  const own = set as Set<Step>;
  if (isMember) return own.add(step);
  return own.delete(step) && own.size === 0 && step.track.item !== undefined ? NO_MEMBERS : own;
}

/** A short list is copied, since an array that grows makes room for 16 more. */
export function appended<Entry>(list: readonly Entry[], entry: Entry): readonly Entry[] {
  if (list.length < 16) return list.concat([entry]);
  (list as Entry[]).push(entry);
  return list;
}

function changeUnmet(step: Step, change: number): void {
  step.unmet += change;
  if (step.status !== "PENDING") return;
  step.track.ready = sorted(step.track.ready, step, step.unmet === 0);
}

export function setDoubt(step: Step, doubt: boolean): void {
  step.doubt = doubt;
  step.track.doubts = sorted(step.track.doubts, step, doubt);
}

export function putToSleep(state: RunState, step: Step, sleep: NonNullable<Step["sleep"]>): void {
  setStatus(state, step, "WAITING");
  step.sleep = sleep;
  state.sleeping.add(step);
  state.earliestWake = Math.min(state.earliestWake, sleep.until);
}

/** Makes due sleepers ready. Their status stays, since no event records a waking. */
export function wakeSleepers(state: RunState, now: number): void {
  if (now < state.earliestWake) return;
  state.earliestWake = Number.POSITIVE_INFINITY;
  for (const step of state.sleeping) {
    const until = step.sleep?.until ?? now;
    if (until > now) {
      state.earliestWake = Math.min(state.earliestWake, until);
      continue;
    }
    state.sleeping.delete(step);
    step.track.ready = sorted(step.track.ready, step, true);
    state.dirty.add(step.track);
  }
}

export function addStep(state: RunState, step: Step): void {
  const { track } = step;
  state.steps.add(step);
  track.steps = track.steps === track.firstSteps ? track.steps.concat([step]) : appended(track.steps, step);
  track.unfinished++;
}

/** Replaces a step's dependencies and makes it pending. The two lists share no step. */
export function wire(state: RunState, step: Step, dependsOn: readonly Step[], waitsFor: readonly Step[]): void {
  unwire(step);
  const links = step.relink();
  links.dependsOn = dependsOn;
  links.waitsFor = waitsFor.length === 0 ? NONE : waitsFor;
  for (const earlier of waitsFor.length === 0 ? dependsOn : [...dependsOn, ...waitsFor]) {
    earlier.relink().dependents = appended(earlier.dependents, step);
    if (!earlier.isDone) step.unmet++;
  }
  setStatus(state, step, "PENDING");
}

export function unwire(step: Step): void {
  for (const earlier of step.dependsOn) dropDependent(earlier, step);
  for (const earlier of step.waitsFor) dropDependent(earlier, step);
  const links = step.relink();
  links.dependsOn = NONE;
  links.waitsFor = NONE;
  step.unmet = 0;
}

function dropDependent(step: Step, dependent: Step): void {
  step.relink().dependents = step.dependents.filter((other) => other !== dependent);
}

/** A step that will never finish no longer holds a place in a pool's order. */
export function releaseWaiters(step: Step): void {
  for (const dependent of step.dependents) {
    if (!dependent.waitsFor.includes(step)) continue;
    dependent.relink().waitsFor = dependent.waitsFor.filter((earlier) => earlier !== step);
    dropDependent(step, dependent);
    changeUnmet(dependent, -1);
  }
}

/** Every step reachable from `starts` (which are included) through `next`, without recursion. */
export function reach(starts: Iterable<Step>, next: (step: Step) => Iterable<Step>): Set<Step> {
  const found = new Set(starts);
  for (const step of found) {
    for (const neighbour of next(step)) found.add(neighbour);
  }
  return found;
}

/** The reads that gave `step` these facts (by default, all of its facts). */
export function readsFeeding(step: Step, names?: readonly string[]): Step[] {
  const reads: Step[] = [];
  for (const source of step.sources) {
    if (source.step === undefined || source.step.isWrite) continue;
    if (names === undefined || names.includes(source.name)) reads.push(source.step);
  }
  return reads;
}

/** The reads that took a fact from `step`. */
export function readsFedBy(step: Step): Step[] {
  return step.dependents.filter((later) => !later.isWrite && later.sources.some((source) => source.step === step));
}
