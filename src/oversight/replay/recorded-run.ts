import { RumoError } from "../../model/diagnostic.js";
import type { DocumentRef, RunEvent } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { Session } from "../../runtime/session.js";
import { applyEvent } from "../../runtime/state/apply.js";
import { RunState } from "../../runtime/state/run-state.js";
import { Vault } from "../../runtime/vault.js";
import type { StoredRun } from "../../store/store.js";
import { obstacleToRead, readIn } from "./reads.js";
import type { Outcome } from "./report.js";
import type { Scene } from "./scene.js";
import { type Sending, sendingKey, sendingsIn } from "./sendings.js";
import type { Snapshot } from "./worlds.js";

type Events = readonly [RunEvent<"RUN_CREATED">, ...RunEvent[]];

/** A stored run, whose state is folded up to each of its decisions in turn. */
export class RecordedRun {
  readonly #runId: string;
  readonly #events: Events;
  readonly #vault: Vault | undefined;
  readonly #plans: Map<DocumentRef, Plan>;
  readonly #snapshots: ReadonlyMap<DocumentRef, Snapshot>;
  /** By step: the position of the last event that listed, started or denied it. */
  readonly #lastJudged = new Map<string, number>();
  readonly #barredReads = new Map<string, Outcome>();
  #lastDecision = 0;
  #sendings: Map<string, Sending> | undefined;
  #state: RunState | undefined;
  #snapshot: Snapshot | undefined;

  constructor(runId: string, stored: StoredRun, plans: Map<DocumentRef, Plan>, snapshots: Map<DocumentRef, Snapshot>) {
    const [created, ...rest] = stored.events;
    this.#runId = runId;
    if (created?.type !== "RUN_CREATED") throw this.#corrupt("It does not start with RUN_CREATED.");
    this.#events = [created, ...rest];
    this.#vault = stored.secret === undefined ? undefined : new Vault(stored.secret, stored.values);
    this.#plans = plans;
    this.#snapshots = snapshots;
    for (const event of stored.events) {
      for (const stepId of stepsJudgedIn(event)) {
        this.#lastJudged.set(stepId, event.position);
        this.#lastDecision = event.position;
      }
    }
  }

  get length(): number {
    return this.#events.length;
  }

  /** Whether a step is judged after the last scene. */
  get hasMore(): boolean {
    return (this.#state?.position ?? 0) + 1 < this.#lastDecision;
  }

  isJudgedAfter(stepId: string, position: number): boolean {
    return (this.#lastJudged.get(stepId) ?? 0) > position;
  }

  /** Of the write that this event lists or starts, if it was sent. */
  sendingOf(stepId: string, event: RunEvent): Sending | undefined {
    if (event.type !== "CONFIRMATION_REQUESTED" && event.type !== "PLAN_STEP_STARTED") return undefined;
    this.#sendings ??= sendingsIn(this.#runId, this.#events, this.#plans);
    return this.#sendings.get(sendingKey(stepId, "gate" in event ? event.gate : event.write?.idempotencyKey));
  }

  /** It moves the state that earlier scenes share. It starts again only if the run's clock stepped back. */
  sceneAt(position: number): Scene {
    const [created] = this.#events;
    if (this.#state === undefined || this.#state.position >= position) {
      const beginning = this.#snapshots.get(created.catalog)?.beginningOf(created) ?? created;
      this.#state = new RunState(this.#runId, beginning, this.#plans);
      this.#barredReads.clear();
    }
    const state = this.#state;
    for (const passed of this.#events.slice(state.position, position - 1)) {
      this.#judgeRead(state, passed);
      applyEvent(state, passed);
      if ("catalog" in passed) this.#snapshot = this.#snapshots.get(passed.catalog);
    }
    const event = this.#events[position - 1];
    if (event === undefined) throw this.#corrupt(`Event ${position} is missing.`);
    return this.#sceneOf(state, event);
  }

  #judgeRead(state: RunState, event: RunEvent): void {
    const stepId = readIn(event);
    if (stepId === undefined || this.#vault === undefined) return;
    const obstacle = obstacleToRead(this.#sceneOf(state, event), state.step(stepId));
    if (obstacle === undefined) this.#barredReads.delete(stepId);
    else this.#barredReads.set(stepId, obstacle);
  }

  #sceneOf(state: RunState, event: RunEvent): Scene {
    if (this.#snapshot === undefined) throw this.#corrupt("Its catalog is missing.");
    const worlds = this.#snapshot.worldsOf(state);
    const session = new Session(state, this.#vault ?? new Vault(""), worlds.tried, { random: () => 0 });
    session.now = event.at;
    return { session, worlds, event, erased: this.#vault === undefined, barredReads: this.#barredReads };
  }

  #corrupt(problem: string): RumoError {
    return new RumoError("conflict", "JOURNAL_CORRUPT", `The journal of run ${this.#runId} is corrupt. ${problem}`);
  }
}

function stepsJudgedIn(event: RunEvent): string[] {
  if (event.type === "CONFIRMATION_REQUESTED") return event.writes.map(({ stepId }) => stepId);
  if (event.type === "PLAN_STEP_STARTED") return event.write === undefined ? [] : [event.stepId];
  return event.type === "STEP_DENIED" ? [event.stepId ?? ""] : [];
}
