import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent } from "../../model/events.js";
import { presentValue } from "../../runtime/amendment/fields.js";
import type { Clearance } from "../../runtime/clearance.js";
import { isLong } from "../../runtime/items/slices.js";
import type { Session } from "../../runtime/session.js";
import type { Answer, Append, AppendResult, Head, Lease, Store } from "../../store/store.js";
import { resourceDigest } from "../evidence/sources.js";
import { inputDigest } from "../request-digest.js";
import { tallyChanges, tallyQuestions } from "../totals.js";
import { isProgress } from "./crash-loops.js";

/** Another run already has the key that this one was started with, or its place in a series of calls. */
export class DuplicateRun extends Error {}

export function takenOver(runId: string): RumoError {
  return new RumoError(
    "conflict",
    "RUN_TAKEN_OVER",
    `Another process has taken run ${runId} over, so this one has stopped.`,
  );
}

export interface Place {
  lease: Lease;
  head: Head;
  /** Present until the run's first append. */
  create?: Append["create"];
  tenantSecret: string;
  /** Earlier owners were lost with it, and it has made no progress since. */
  hasDeaths?: boolean;
}

type Saved =
  | { outcome: "stored"; events: readonly RunEvent[]; hasRequests: boolean }
  | Extract<AppendResult, { outcome: "requested" | "withheld" }>;

/** Appends one session's records to the journal, in order. */
export class Recorder {
  private readonly store: Store;
  private readonly session: Session;
  private readonly place: Place;
  private readonly answered = new Set<string>();
  private unsavedAnswers: Answer[] = [];

  constructor(store: Store, session: Session, place: Place) {
    this.store = store;
    this.session = session;
    this.place = { ...place };
  }

  get isStored(): boolean {
    return this.place.create === undefined;
  }

  get savedPosition(): number {
    return this.place.head.position;
  }

  get hasDeaths(): boolean {
    return this.place.hasDeaths === true;
  }

  get isBehind(): boolean {
    return this.session.hasRecords || this.unsavedAnswers.length > 0;
  }

  hasAnswered(requestId: string): boolean {
    return this.answered.has(requestId);
  }

  /** It is stored with the events that the session has recorded by now. */
  noteAnswer(answer: Answer): void {
    this.answered.add(answer.id);
    this.unsavedAnswers.push(answer);
  }

  /**
   * Resolves once all that the session has recorded is on disk. Only one call may be under way. It stores nothing
   * if the run would end, wait or be given up past a request that has been accepted, or if the clearance is refused.
   */
  async save(release: Append["release"], clearance: Clearance | undefined, holdsNothing: boolean): Promise<Saved> {
    const { lease, head, create, tenantSecret } = this.place;
    const { status, health, replans, pause, created } = this.session.state;
    const { grantee = "" } = created;
    const records = this.session.takeRecords();
    const { events, values, documents, written, counts, grants } = records;
    const answers = this.unsavedAnswers;
    this.unsavedAnswers = [];
    const acquits =
      this.hasDeaths && (release !== undefined || events.some((event) => isProgress(this.session.state, event)));
    const result = await this.store.append({
      lease,
      after: head,
      create,
      events,
      values,
      documents,
      summary: { status, health, replans, pauseId: pause?.id },
      clearance: clearance && { ...clearance, questions: tallyQuestions(tenantSecret, clearance.questions) },
      tallies: tallyChanges(tenantSecret, counts),
      grants: grants.map((grant) => ({ ...grant, grantee })),
      written: written.length > 0 ? [...new Set(written)].map((name) => resourceDigest(tenantSecret, name)) : undefined,
      amendedTo: events.some(({ type }) => type === "INPUT_AMENDED") ? this.digestOfInput() : undefined,
      answers,
      unlessRequested: release !== undefined || status !== "RUNNING",
      release,
      acquits,
      isLong: isLong(this.session.state),
      holdsNothing,
    });
    if (result.outcome === "requested" || result.outcome === "withheld") {
      this.session.returnRecords(records);
      this.unsavedAnswers.unshift(...answers);
      return result;
    }
    if (result.outcome === "duplicate") throw new DuplicateRun("Another run came first.");
    if (result.outcome === "fenced") throw takenOver(lease.runId);
    this.place.head = result.head;
    this.place.create = undefined;
    if (acquits) this.place.hasDeaths = false;
    return { outcome: "stored", events, hasRequests: result.hasRequests };
  }

  private digestOfInput(): string {
    const { state } = this.session;
    const { principal, goalId, inputs } = state.created;
    const present = inputs.map(([name]) => [name, presentValue(this.session, [name])]);
    return inputDigest(this.place.tenantSecret, principal.user, goalId, Object.fromEntries(present));
  }
}
