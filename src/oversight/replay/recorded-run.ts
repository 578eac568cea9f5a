import { FACTS_UNREAD } from "../../model/decision.js";
import { RumoError } from "../../model/diagnostic.js";
import type { DocumentRef, RunEvent } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { Session } from "../../runtime/session.js";
import { applyEvent } from "../../runtime/state/apply.js";
import { RunState } from "../../runtime/state/run-state.js";
import { Vault } from "../../runtime/vault.js";
import type { StoredRun } from "../../store/store.js";
import { Findings } from "./findings.js";
import type { Scene } from "./scene.js";
import { type Mark, type Sending, type Sendings, sendingKey, sendingsIn } from "./sendings.js";
import type { Snapshot, Worlds } from "./worlds.js";

type Events = readonly [RunEvent<"RUN_CREATED">, ...RunEvent[]];

/** A stored run, whose state is folded up to each of its decisions in turn. */
export class RecordedRun {
  readonly #runId: string;
  readonly #events: Events;
  readonly #vault: Vault | undefined;
  readonly #plans: Map<DocumentRef, Plan>;
  readonly #snapshots: ReadonlyMap<DocumentRef, Snapshot>;
  readonly #lastDecision: number;
  readonly #neverExposed: boolean;
  #namesWrites: boolean | undefined;
  #sendings: Sendings | undefined;
  #denied: Set<string> | undefined;
  #findings: Findings | undefined;
  #snapshot: Snapshot | undefined;

  constructor(
    runId: string,
    stored: StoredRun & Pick<Scene, "neverExposed">,
    plans: Map<DocumentRef, Plan>,
    snapshots: Map<DocumentRef, Snapshot>,
  ) {
    const [created, ...rest] = stored.events;
    this.#runId = runId;
    if (created?.type !== "RUN_CREATED") throw this.#corrupt("It does not start with RUN_CREATED.");
    this.#events = [created, ...rest];
    this.#vault = stored.secret === undefined ? undefined : new Vault(stored.secret, stored.values);
    this.#plans = plans;
    this.#neverExposed = stored.neverExposed;
    this.#snapshots = snapshots;
    this.#lastDecision = stored.events.findLast(isDecision)?.position ?? 0;
  }

  get length(): number {
    return this.#events.length;
  }

  /** Whether a step is judged after the last scene. */
  get hasMore(): boolean {
    return this.#position < this.#lastDecision;
  }

  /** Of the event of the last scene. */
  get #position(): number {
    return (this.#findings?.state.position ?? 0) + 1;
  }

  eventAt(position: number): RunEvent {
    const event = this.#events[position - 1];
    if (event === undefined) throw this.#corrupt(`Event ${position} is missing.`);
    return event;
  }

  confirmationsBefore(position: number): Mark[] {
    return this.#events
      .slice(0, position - 1)
      .flatMap(({ type, at }, index) => (type === "CONFIRMATION_REQUESTED" ? { at, position: index + 1 } : []));
  }

  /** Of a request that got no plan. They were all made at once, in whatever order they are stored. */
  get denialsAtPlanning(): RunEvent<"STEP_DENIED">[] {
    return this.#events.flatMap((event) => (event.type === "STEP_DENIED" && event.stepId === undefined ? event : []));
  }

  isEverDenied(stepId: string): boolean {
    this.#denied ??= new Set(this.#events.flatMap((event) => (event.type === "STEP_DENIED" && event.stepId) || []));
    return this.#denied.has(stepId);
  }

  /** The first time that a step was sent after the last scene. */
  nextSending(stepId: string): Sending | undefined {
    return this.#sent.byStep.get(stepId)?.find(({ from }) => from.position > this.#position);
  }

  lastSending(stepId: string): Sending | undefined {
    return this.#sent.byStep.get(stepId)?.findLast(({ from }) => from.position < this.#position);
  }

  /** Of the write that this event lists or starts, if it was sent. */
  sendingOf(stepId: string, event: RunEvent): Sending | undefined {
    if (event.type !== "CONFIRMATION_REQUESTED" && event.type !== "PLAN_STEP_STARTED") return undefined;
    return this.#sent.byKey.get(sendingKey(stepId, "gate" in event ? event.gate : event.write?.idempotencyKey));
  }

  get #sent(): Sendings {
    this.#sendings ??= sendingsIn(this.#runId, this.#events, this.#plans);
    return this.#sendings;
  }

  /** It moves the state that earlier scenes share. It starts again only if the run's clock stepped back. */
  sceneAt(position: number): Scene {
    const [created] = this.#events;
    if (this.#findings === undefined || this.#findings.state.position >= position) {
      const beginning = this.#snapshots.get(created.catalog)?.beginningOf(created) ?? created;
      this.#findings = new Findings(new RunState(this.#runId, beginning, this.#plans));
    }
    const findings = this.#findings;
    const { state } = findings;
    for (const passed of this.#events.slice(state.position, position - 1)) {
      if (this.#vault !== undefined)
        findings.note(
          passed,
          () => this.#worldsOf(state),
          () => this.#sceneOf(findings, passed),
        );
      applyEvent(state, passed);
      if ("catalog" in passed) this.#snapshot = this.#snapshots.get(passed.catalog);
    }
    const event = this.eventAt(position);
    if (event.type === "STEP_DENIED" && event.stepId === undefined && event.code === FACTS_UNREAD) {
      for (const denial of this.denialsAtPlanning) findings.noteDenial(this.#sceneOf(findings, denial), denial);
    }
    return this.#sceneOf(findings, event);
  }

  #worldsOf(state: RunState): Worlds {
    if (this.#snapshot === undefined) throw this.#corrupt("Its catalog is missing.");
    return this.#snapshot.worldsOf(state);
  }

  #sceneOf({ state, barredReads, failedReads, drifts }: Findings, event: RunEvent): Scene {
    const worlds = this.#worldsOf(state);
    const session = new Session(state, this.#vault ?? new Vault(""), worlds.tried, { random: () => 0 });
    session.now = event.at;
    this.#namesWrites ??= this.#events.some((each) => isDecision(each) && !isDeniedRead(each, worlds));
    const [erased, namesWrites, neverExposed] = [this.#vault === undefined, this.#namesWrites, this.#neverExposed];
    return { session, worlds, event, erased, namesWrites, neverExposed, barredReads, failedReads, drifts };
  }

  #corrupt(problem: string): RumoError {
    return new RumoError("conflict", "JOURNAL_CORRUPT", `The journal of run ${this.#runId} is corrupt. ${problem}`);
  }
}

function isDecision(event: RunEvent): boolean {
  if (event.type === "PLAN_STEP_STARTED") return event.write !== undefined;
  return event.type === "CONFIRMATION_REQUESTED" || event.type === "STEP_DENIED";
}

function isDeniedRead(event: RunEvent, { recorded }: Worlds): boolean {
  if (event.type !== "STEP_DENIED" || event.code === FACTS_UNREAD) return false;
  return recorded.capabilities.get(event.capabilityId)?.effect === "read";
}
