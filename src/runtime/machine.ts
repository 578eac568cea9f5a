import { RumoError } from "../model/diagnostic.js";
import type { EventData, RunEvent } from "../model/events.js";
import type { Facts } from "../model/facts.js";
import type { Failure } from "../model/failure.js";
import type { Pause } from "../model/pause.js";
import type { Plan } from "../model/plan.js";
import type { Conditions, PlanningResult } from "../model/planning.js";
import type { Prepared } from "../model/receipt.js";
import { hasEnded } from "../model/run.js";
import type { CallFiling, Correction } from "../model/tool-call.js";
import type { Action } from "./actions/action.js";
import { answer } from "./actions/answer.js";
import { cancel } from "./actions/cancel.js";
import { approve, confirmationNamed, reject, requireApprover, requireRejecter } from "./actions/confirm.js";
import { report } from "./actions/report.js";
import { settle } from "./actions/settle.js";
import { signal } from "./actions/signal.js";
import { advance } from "./advance.js";
import { catalogDocument, estimatesDocument, planningDocument } from "./documents.js";
import { finishStopping } from "./items/stop.js";
import { type Input, RECEIPT_NOT_RECORDED, type Ticket } from "./protocol.js";
import { type Authority, reconcileAuthority, reconcileExpiry, reconcilePins, recoverCalls } from "./reconcile.js";
import { Session, type SessionOptions, type World } from "./session.js";
import { CRASH_LOOP } from "./state/review.js";
import { RunState } from "./state/run-state.js";
import { recountSpending } from "./steps/spending.js";
import { Vault } from "./vault.js";

/**
 * The run state machine. Each function takes a session and the time, and leaves behind records for the journal and
 * commands for the engine. It does no I/O, so any engine, or a simulator, can drive it.
 *
 * An engine calls `startRun` or `resumeRun`, and then loops: it stores `takeRecords()`, carries out `takeCommands()`,
 * and hands each answer to `receive`, or calls `tick` at `wakeAt`. It gives the run up when nothing is outstanding.
 *
 * The engine must:
 * 1. Be the run's only owner. The store's lease and epoch refuse the records of any other.
 * 2. Store records in order, and have a write's intent on disk before it sends that write. Where a handler
 *    gives a receipt, hand it to `prepare`, and have that on disk too before the write may take effect.
 *    Store an intent only if its `clearanceOf` allows it in that very commit. If not, store nothing, hand the records
 *    back, and answer each of those writes `heldBack` with the pauses and the grants' lapses. If so, count its
 *    claims on grants in that commit too.
 * 3. Answer each command at most once, and say how far a failed call got.
 * 4. Throw the session away if `resumeRun` throws.
 *
 * The machine then keeps these invariants:
 * 1. The state is a fold of the events. Nothing changes it but `emit`, so replaying the journal gives the same run.
 * 2. Every step is judged with its real values just before it starts, under the catalog in force then.
 * 3. A write that needs a confirmation is sent only while an approval of that very write stands.
 * 4. A write whose outcome is unknown is in doubt until its receipt, a check or a person says otherwise. It is sent
 *    again only if it is idempotent and its key still stands, or its receipt or a person says that it did not happen.
 * 5. A write is in its totals from the commit of its intent until it is known not to stand.
 * 6. An action that throws has changed nothing, and a run whose ending is stored never changes.
 */

export interface NewRun
  extends Pick<
    EventData["RUN_CREATED"],
    | "goalId"
    | "principal"
    | "untrusted"
    | "preferences"
    | "onFailure"
    | "priority"
    | "usage"
    | "down"
    | "afterUntrusted"
    | "grantee"
    | "wasStopped"
  > {
  runId: string;
  /** Keys the digests of the run's values. */
  secret: string;
  inputs: Facts;
  context?: unknown;
  /** What an agent asked for, kept so that it can name this run to have it done again. */
  request?: unknown;
  /** Each of its writes needs a confirmation, which shows these. */
  corrects?: readonly Correction[] | undefined;
  filing?: CallFiling | undefined;
  /** For an agent's run that may write: the tenant's pauses when it was asked for. */
  pauses?: readonly Pause[] | undefined;
  plan: Plan;
  planning?: PlanningResult | undefined;
  conditions?: Conditions | undefined;
  trials?: EventData["PLAN_STARTED"]["trials"];
  plannedAt?: number;
  /** Only record it: it is due at once, for whichever process resumes it. */
  queued?: boolean;
}

export function startRun(run: NewRun, world: World, options: SessionOptions, now: number): Session {
  const { catalog } = world;
  const vault = new Vault(run.secret);
  const names = Object.keys(run.inputs);
  const untrusted = names.filter((name) => run.untrusted?.includes(name) || catalog.facts.get(name)?.untrusted);
  const snapshot = catalogDocument(catalog);
  const created: RunEvent<"RUN_CREATED"> = {
    type: "RUN_CREATED",
    at: now,
    goalId: run.goalId,
    principal: run.principal,
    inputs: names.map((name) => [name, vault.put(run.inputs[name])]),
    untrusted: untrusted.length > 0 ? untrusted : undefined,
    preferences: run.preferences,
    onFailure: run.onFailure,
    context: run.context === undefined ? undefined : vault.put(run.context),
    request: run.request === undefined ? undefined : vault.put(run.request),
    corrects: run.corrects && vault.put(run.corrects),
    afterUntrusted: run.afterUntrusted?.length ? run.afterUntrusted : undefined,
    pauses: run.pauses?.length ? vault.put(run.pauses) : undefined,
    grantee: run.grantee,
    wasStopped: run.wasStopped,
    priority: run.priority,
    catalog: snapshot[0],
    versions: catalog.versions,
    down: run.down,
    usage: run.usage,
  };
  const session = new Session(new RunState(run.runId, created, new Map()), vault, world, options);
  session.now = now;
  session.options.isCall = run.filing?.lane !== undefined;
  session.attach(snapshot);
  session.record(created);
  const estimates = run.conditions?.estimates;
  session.emit("PLAN_STARTED", {
    planId: run.plan.planId,
    plan: session.attachPlan(run.plan),
    planning: run.planning && session.attach(planningDocument(run.planning)),
    conditions: estimates === undefined ? run.conditions : { ...run.conditions, estimates: undefined },
    estimates: estimates && session.attach(estimatesDocument(estimates)),
    trials: run.trials,
    plannedAt: run.plannedAt,
    planningMs: run.planning?.search.elapsedMs ?? 0,
    effort: run.planning?.search.effort,
  });
  if (run.queued) suspend(session, now);
  else moveOn(session);
  return session;
}

/**
 * Begins a session on a run that was stored, with the actions that brought it here. It throws if
 * `action` is refused, and the session must then be thrown away. An error that is returned, not thrown,
 * is a refusal that has moved the run on all the same.
 */
export function resumeRun(
  session: Session,
  given: {
    action?: Action | undefined;
    posted?: readonly Action[];
    /** Is given the posted actions that are refused. */
    refused?: Map<Action, RumoError>;
    authority?: Authority | undefined;
    /** Why it must go no further until a person has looked at it. */
    halt?: string | undefined;
  },
  now: number,
): RumoError | undefined {
  const { state } = session;
  const { action } = given;
  const confirming = action?.type === "approve" || action?.type === "reject";
  const asked = confirming ? confirmationNamed(state, action.fingerprint) : undefined;
  if (hasEnded(state.status)) throw ended(state);
  // Before anything changes, so that a long run need not be loaded again for each person who may not decide.
  if (asked !== undefined && action?.type === "approve") requireApprover(state, asked, action.by);
  if (asked !== undefined && action?.type === "reject") requireRejecter(state, asked, action.by);

  session.now = now;
  session.emit("RUN_RESUMED", { recovered: state.status === "RUNNING" || undefined });
  for (const track of state.openTracks()) state.dirty.add(track);
  recountSpending(session);
  recoverCalls(session);
  finishStopping(session);
  if (given.halt !== undefined) session.emit("REVIEW_REQUESTED", { error: session.error(CRASH_LOOP, given.halt) });

  let refusal: RumoError | undefined;
  if (asked !== undefined && action?.type === "approve") refusal = approve(session, asked, action);
  else if (asked !== undefined && action?.type === "reject") reject(session, asked, action);
  else if (action !== undefined) perform(session, action);
  for (const posted of given.posted ?? []) {
    const error = refusalBy(() => perform(session, posted));
    if (error !== undefined) given.refused?.set(posted, error);
  }

  if (given.authority !== undefined) reconcileAuthority(session, given.authority);
  // A signal has judged the pins already, and a second invalidation would only repeat it.
  if (action?.type !== "signal") reconcilePins(session);
  reconcileExpiry(session);
  moveOn(session);
  return refusal;
}

/** Applies an action to a run that is under way. It throws, having changed nothing, if the action is refused. */
export function act(session: Session, action: Action, now: number): void {
  if (hasEnded(session.state.status)) throw ended(session.state);
  session.now = now;
  perform(session, action);
  session.pace.checkpoint = undefined;
  // The run may have come to a wait that its owner has yet to save. The action ends that wait.
  if (session.state.status !== "RUNNING") {
    session.emit("RUN_RESUMED", {});
    for (const track of session.state.openTracks()) session.state.dirty.add(track);
    if (action.type !== "signal") reconcilePins(session);
  }
  moveOn(session);
}

/** Like `act`, for an action whose sender is in another process. Returns the refusal, if there is one. */
export function actOnPosted(session: Session, action: Action, now: number): RumoError | undefined {
  const refusal = refusalBy(() => act(session, action, now));
  if (refusal !== undefined) tick(session, now);
  return refusal;
}

/** Throws if the action would be refused. It spoils the session, which must be a copy. */
export function checkAction(session: Session, action: Action, now: number): void {
  if (hasEnded(session.state.status)) throw ended(session.state);
  session.now = now;
  perform(session, action);
}

/** Takes in the engine's answer to a command. An answer that is no longer wanted is ignored. */
export function receive(session: Session, input: Input, now: number): void {
  const outstanding = session.outstanding.get(input.ticket);
  if (outstanding === undefined) return;
  session.outstanding.delete(input.ticket);
  session.now = now;
  outstanding.answer(input);
  moveOn(session);
}

/** Takes in the receipt of a write in flight. Returns the reason, if that write must not take effect. */
export function prepare(session: Session, ticket: Ticket, prepared: Prepared, now: number): Failure | undefined {
  const outstanding = session.outstanding.get(ticket);
  if (outstanding?.prepare === undefined) return RECEIPT_NOT_RECORDED;
  session.now = now;
  return outstanding.prepare(prepared);
}

/** Lets the run notice the time. Due at `wakeAt`. */
export function tick(session: Session, now: number): void {
  session.now = now;
  moveOn(session);
}

/** When the run next has something to do that no answer will bring. */
export function wakeAt({ state, now }: Session): number | undefined {
  const sleeper = state.sleeping.size > 0 ? state.earliestWake : Number.POSITIVE_INFINITY;
  const deadline =
    state.deadlineAt !== undefined && now <= state.deadlineAt ? state.deadlineAt + 1 : Number.POSITIVE_INFINITY;
  const at = Math.min(sleeper, deadline);
  return state.status === "RUNNING" && Number.isFinite(at) ? at : undefined;
}

/** Puts new rules in force in the middle of a session. */
export function changeWorld(session: Session, world: World, now: number): void {
  session.world = world;
  session.recall.forgetAll();
  session.pace.checkpoint = undefined;
  session.now = now;
  if (session.state.status !== "RUNNING") return;
  reconcilePins(session);
  moveOn(session);
}

/** Takes in, in the middle of a session, that someone on whom the run rests has lost their authority. */
export function changeAuthority(session: Session, authority: Authority, now: number): void {
  const { options, state } = session;
  session.now = now;
  if (state.status !== "RUNNING") return;
  if (options.autoApprover !== undefined && authority(options.autoApprover) === undefined) {
    options.autoApprover = undefined;
  }
  session.pace.checkpoint = undefined;
  reconcileAuthority(session, authority);
  moveOn(session);
}

/** Starts nothing more and aborts all but the writes in flight. Once those have answered, the run can be given up. */
export function suspend(session: Session, now: number): void {
  session.now = now;
  session.suspended = true;
  for (const [ticket, outstanding] of session.outstanding) {
    if (!outstanding.write) session.drop(ticket);
  }
}

/** A run that is held as a whole takes in what is done to it, and goes back to its review. */
function moveOn(session: Session): void {
  const { root, status } = session.state;
  if (root.hold === undefined) advance(session);
  else if (status === "RUNNING") session.emit("RUN_WAITING", { status: "REQUIRES_REVIEW" });
}

function perform(session: Session, action: Action): void {
  switch (action.type) {
    case "cancel":
      cancel(session, action);
      return;
    case "signal":
      signal(session, action);
      return;
    case "answer":
      answer(session, action);
      return;
    case "settle":
      settle(session, action);
      return;
    case "report":
      report(session, action);
      return;
    default:
      // A run that is under way has no open confirmation, so this always throws.
      confirmationNamed(session.state, action.fingerprint);
  }
}

function refusalBy(attempt: () => void): RumoError | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    if (error instanceof RumoError) return error;
    throw error;
  }
}

function ended(state: RunState): RumoError {
  return new RumoError("conflict", "RUN_ENDED", `Run ${state.runId} has ended: it is ${state.status}.`);
}
