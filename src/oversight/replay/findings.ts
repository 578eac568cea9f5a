import { FACTS_UNREAD } from "../../model/decision.js";
import type { FactRefs, RunEvent } from "../../model/events.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { Step } from "../../runtime/state/step.js";
import type { Track } from "../../runtime/state/track.js";
import { prepare } from "./claims.js";
import { Drifts } from "./drift.js";
import { misfit } from "./misfits.js";
import { occasionIn } from "./occasion.js";
import { obstacleToRead, readIn } from "./reads.js";
import { makeAlike, versionsOf } from "./recipes.js";
import { rejudge } from "./rejudge.js";
import { isDenied, NO_PLAN_KNOWN, type Outcome } from "./report.js";
import type { Hindsight, Scene } from "./scene.js";
import type { Worlds } from "./worlds.js";

/** Gathers what the tried catalog makes of a run's reads and facts, as its events pass. */
export class Findings implements Hindsight {
  readonly barredReads = new Map<string, Outcome>();
  readonly failedReads = new Map<Track, Map<string, boolean>>();
  readonly drifts: Drifts;
  readonly state: RunState;

  constructor(state: RunState) {
    this.state = state;
    this.drifts = new Drifts(state);
  }

  /** Before the event is applied. Most events need neither of the two functions. */
  note(event: RunEvent, worldsOf: () => Worlds, sceneOf: () => Scene): void {
    const readId = readIn(event);
    if (readId !== undefined) {
      const obstacle = obstacleToRead(sceneOf(), this.state.step(readId));
      if (obstacle === undefined) this.barredReads.delete(readId);
      else this.barredReads.set(readId, obstacle);
    }
    if (event.type === "PLAN_STEP_COMPLETED") {
      const step = this.state.step(event.stepId);
      this.drifts.noteCompleted(worldsOf(), step);
      this.failedReads.get(step.track)?.delete(step.capabilityId);
      if (worldsOf().tried.catalog.facts.size > 0) this.#noteMisfit(sceneOf(), step, event.outputs);
    } else if (event.type === "PLAN_STEP_FAILED" && event.retryAt === undefined) {
      this.#noteFailure(worldsOf(), event.stepId);
    } else if (event.type === "STEP_DENIED") {
      this.noteDenial(sceneOf(), event);
    }
  }

  noteDenial(scene: Scene, { stepId = "", capabilityId }: RunEvent<"STEP_DENIED">): void {
    const occasion = occasionIn(scene, { step: stepId, slot: 0, capability: capabilityId });
    if (occasion.step.isWrite || occasion.code === FACTS_UNREAD) return;
    const prepared = prepare(occasion, occasion.step);
    const outcome = rejudge(occasion, prepared && { ...prepared, totals: [] });
    this.#noteFailed(occasion.step.track, capabilityId, isDenied(outcome));
  }

  /** A read whose result is unfit fails. What follows such a write is up to its check, or to a person. */
  #noteMisfit(scene: Scene, step: Step, outputs: FactRefs): void {
    for (const [fact, ref] of outputs) {
      const isRemade = this.drifts.of(scene.worlds, step.track, { name: fact, fact, step }).isRemade;
      const denial = isRemade ? undefined : misfit(scene, fact, ref);
      if (denial !== undefined) this.barredReads.set(step.id, step.isWrite ? NO_PLAN_KNOWN : denial);
    }
  }

  #noteFailure(worlds: Worlds, stepId: string): void {
    const step = this.state.step(stepId);
    const [then, now] = versionsOf(worlds, step);
    if (step.isWrite || step.wasDenied || then === undefined) return;
    const takesOther = step.sources.some((source) => this.drifts.of(worlds, step.track, source).isRemade);
    const isSame = !takesOther && then.provides.every((fact) => makeAlike(then, now, fact));
    this.#noteFailed(step.track, step.capabilityId, isSame);
  }

  #noteFailed(track: Track, capabilityId: string, failsAgain: boolean): void {
    const failed = this.failedReads.get(track) ?? new Map<string, boolean>();
    this.failedReads.set(track, failed.set(capabilityId, failsAgain));
  }
}
