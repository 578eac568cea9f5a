import type { FactRefs, RunEvent } from "../../model/events.js";
import { adoptPlan } from "./adopt-plan.js";
import { addUsage } from "./apply-step.js";
import { ItemList } from "./item-list.js";
import type { RunState } from "./run-state.js";
import type { Track } from "./track.js";

export function setInputs(track: Track, inputs: FactRefs, untrusted: (name: string) => boolean): void {
  for (const [name, ref] of inputs) {
    const revision = (track.inputs.get(name)?.revision ?? 0) + 1;
    track.inputs.set(name, { name, ref: ref ?? undefined, revision, untrusted: untrusted(name) });
  }
}

export function planStarted(state: RunState, event: RunEvent<"PLAN_STARTED">): void {
  const plan = state.plan(event.plan);
  const { deadlineMs } = plan.bounds;
  if (deadlineMs !== undefined) state.deadlineAt = state.created.at + deadlineMs;
  state.released = event.conditions?.released;
  state.trials = event.trials;
  adoptPlan(state, state.root, plan);
}

export function itemsFound(state: RunState, event: RunEvent<"ITEMS_FOUND">): void {
  const plan = state.root.plan?.each?.item;
  if (plan === undefined) throw new Error(`Run ${state.runId} has items, but no plan for them.`);
  // The first part drops those of an attempt that was cut short.
  const list = (event.from && state.itemsSoFar) || new ItemList(state, plan);
  for (const inputs of event.items) setInputs(list.add(event), inputs, () => event.untrusted === true);
  state.itemsSoFar = event.more ? list : undefined;
  if (event.more) return;

  const facts: FactRefs = state.root.outputs.map(({ name, fact, step }) => [name, step?.output(fact)?.ref]);
  state.itemsFrom = { facts, at: event.at };
  state.duplicates = event.duplicates;
  state.sensitive = event.sensitive ?? [];
  state.dirty.add(state.root);
  state.items = list.tracks;
  state.steps.items = list.tracks;
  for (const track of list.tracks) {
    state.openItems.add(track);
    state.dirty.add(track);
  }
}

export function itemRefused(state: RunState, event: RunEvent<"ITEM_REFUSED">): void {
  const track = state.track(event.item);
  track.refusal = event.error;
  if (event.otherwise !== undefined) track.goalId = event.otherwise;
}

export function itemEnded(state: RunState, event: RunEvent<"ITEM_ENDED">): void {
  const track = state.track(event.item);
  track.outcome = event.outcome;
  state.openItems.delete(track);
  if (state.openItems.size === 0) state.dirty.add(state.root);
}

export function planInvalidated(state: RunState, event: RunEvent<"PLAN_INVALIDATED">): void {
  const track = state.track(event.item);
  const cause = event.stepId === undefined ? undefined : state.step(event.stepId);
  // A branch must not hide a failure that the same replan repairs.
  if (track.invalid === undefined || event.reason !== "BRANCH") {
    track.invalid = { reason: event.reason, cause, slot: event.slot };
  }
  if (event.exclude !== undefined) track.excluded = [...track.excluded, event.exclude];
  track.invalidations++;
  state.dirty.add(track);
}

export function planChanged(state: RunState, event: RunEvent<"PLAN_REPLANNED" | "BRANCH_TAKEN">): void {
  const track = state.track(event.item);
  if (event.type === "PLAN_REPLANNED") {
    state.replans++;
    if (!state.isPlanningAmendment) track.replans++;
    const slot = track.invalid?.slot;
    if (slot !== undefined)
      track.replansBySlot = new Map(track.replansBySlot).set(slot, (track.replansBySlot.get(slot) ?? 0) + 1);
  }
  if (event.catalog !== state.catalogs.at(-1)) state.catalogs.push(event.catalog);
  track.invalid = undefined;
  addUsage(state, event.usage);
  adoptPlan(state, track, state.plan(event.plan), event);
}

export function planAbandoned(state: RunState, event: RunEvent<"PLAN_ABANDONED">): void {
  const track = state.track(event.item);
  track.abandoned = { error: event.error, next: event.next };
  track.invalid = undefined;
  track.invalidations++;
  // Only what became of a write still needs a person once the goal is given up.
  track.reviews = track.reviews.filter((review) => {
    const step = review.stepId === undefined ? undefined : state.step(review.stepId);
    return step !== undefined && (step.doubt || step.compensates !== undefined);
  });
  if (track.item !== undefined) {
    track.outcome = undefined;
    state.openItems.add(track);
  }
  state.dirty.add(track);
}
