import type { RunEvent } from "../../model/events.js";
import type { Session } from "../../runtime/session.js";
import type { Step } from "../../runtime/state/step.js";
import type { Memory } from "../conditions.js";
import { keepReading, type Reading, readingOf } from "../evidence/keep.js";
import { evidenceSourcesOf } from "../evidence/sources.js";
import { countsForCircuit, endsCall, finishedCall, trialOutcome } from "./observations.js";

/** Passes what one run finds out on to later plans: which capabilities are slow or failing, and what may serve as evidence. */
export class Lessons {
  private readonly memory: Memory;
  private readonly session: Session;
  private readonly tenantSecret: string;
  private readings: Reading[] = [];
  private underWay: Promise<unknown> | undefined;
  private lastFailedBatch: string | undefined;
  private lastObservedBatch: string | undefined;

  constructor(memory: Memory, session: Session, tenantSecret: string) {
    this.memory = memory;
    this.session = session;
    this.tenantSecret = tenantSecret;
  }

  /** Called before the state moves on, while a step still shows what this event left. */
  note(event: RunEvent): void {
    if (this.session.state.trials !== undefined) this.noteForTrials(event);
    if (event.type !== "PLAN_STEP_COMPLETED" && event.type !== "PLAN_STEP_FAILED") return;
    const { session } = this;
    const { catalog } = session.world;
    const { tenant } = session.state.principal;
    const step = session.state.step(event.stepId);
    const origin = session.capabilityOf(step)?.origin ?? step.capabilityId;
    const agentId = step.planned?.agentId;
    const call = this.memory.estimates && finishedCall(session, step, event);
    if (call !== undefined && !this.isObserved(step)) this.memory.estimates?.note(catalog, tenant, call);

    if (event.type === "PLAN_STEP_FAILED") {
      if (
        !countsForCircuit(session.state, event) ||
        event.retryAt !== undefined ||
        step.receipt !== undefined ||
        !endsCall(step, event) ||
        this.repeatsCall(step)
      )
        return;
      this.enqueue(() => this.memory.circuits.noteFailure(tenant, origin, agentId, catalog.limits));
    } else if (event.by === undefined) {
      const closing = this.memory.circuits.noteSuccess(tenant, origin, agentId)?.catch(() => undefined);
      if (closing !== undefined) this.enqueue(() => closing);
      const keepsEvidence = !step.isWrite && evidenceSourcesOf(catalog).reads.length > 0;
      const reading = keepsEvidence ? readingOf(session, step, this.tenantSecret) : undefined;
      if (reading !== undefined) this.readings.push(reading);
    }
  }

  /** Stores what has been noted. The run must be in the store by now. Returns nothing if there is nothing to wait for. */
  save(): Promise<unknown> | undefined {
    const { readings } = this;
    this.readings = [];
    const { tenant } = this.session.state.principal;
    for (const reading of readings) this.enqueue(() => keepReading(this.memory.store.evidence, tenant, reading));
    return this.underWay;
  }

  private noteForTrials(event: RunEvent): void {
    const { releases } = this.memory;
    const { principal, trials = [] } = this.session.state;
    const outcome = trialOutcome(this.session, event);
    if (releases && outcome) this.enqueue(() => releases.noteOutcome(principal.tenant, trials, outcome));
  }

  /** The items of a batch are one call. */
  private isObserved(step: Step): boolean {
    const batch = this.batchOf(step);
    const repeated = batch !== undefined && batch === this.lastObservedBatch;
    this.lastObservedBatch = batch;
    return repeated;
  }

  private batchOf(step: Step): string | undefined {
    if (this.session.capabilityOf(step)?.batch === undefined) return undefined;
    return JSON.stringify([step.capabilityId, step.batchKey, step.startedAt]);
  }

  /** The items of a batch fail together, and are one failed call to a circuit. */
  private repeatsCall(step: Step): boolean {
    const batch = this.batchOf(step);
    if (batch === undefined) return false;
    const repeated = batch === this.lastFailedBatch;
    this.lastFailedBatch = batch;
    return repeated;
  }

  private enqueue(work: () => Promise<unknown>): void {
    this.underWay = (this.underWay ?? Promise.resolve()).then(work);
    // Whoever next calls `save` meets the failure. Until then it must not count as unhandled.
    this.underWay.catch(() => undefined);
  }
}
