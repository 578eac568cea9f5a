import { giverStands } from "../model/grant.js";
import type { Plan } from "../model/plan.js";
import type { Principal } from "../model/principal.js";
import { changedPins } from "../planner/pins.js";
import { rolesAmong, rolesMet } from "./confirmation/approvers.js";
import { sweep } from "./items/pace.js";
import { stopAll } from "./items/stop.js";
import { refreshAllReads } from "./repair/refresh.js";
import { withdraw } from "./repair/withdraw.js";
import type { Session } from "./session.js";
import type { ConfirmationState, RunState } from "./state/run-state.js";
import type { Track } from "./state/track.js";
import { failStep } from "./steps/fail.js";

/** Says what roles someone holds now, or nothing if their authority is gone. */
export type Authority = (principal: Principal) => readonly string[] | undefined;

/** Settles the calls that an earlier owner left in flight. */
export function recoverCalls(session: Session): void {
  for (const track of session.state.openTracks()) {
    if (track.active.size === 0) continue;
    for (const step of [...track.active]) {
      if (step.status !== "RUNNING") continue;
      if (!step.isWrite) {
        session.emit("PLAN_STEP_INTERRUPTED", { stepId: step.id });
        continue;
      }
      // An earlier owner that is still alive can record no receipt now, so its call will never take effect.
      const delivery = step.needsReceipt && step.receipt === undefined ? "unsent" : "unknown";
      const message = `The process stopped ${delivery === "unsent" ? "before it took effect" : "while it was being sent"}`;
      session.noteWritten(step.resources.map((ref) => String(session.vault.get(ref))));
      failStep(session, step, { class: "SYSTEM_ERROR", message, delivery, transient: true }, { crashed: true });
    }
  }
}

/** Everyone whose authority the run rests on. */
export function principalsOf(state: RunState): Principal[] {
  return [
    state.principal,
    ...standingConfirmations(state).flatMap((asked) => asked.approvals.map((approval) => approval.by)),
  ];
}

function standingConfirmations(state: RunState): ConfirmationState[] {
  const open = state.openConfirmation ?? state.amending?.approved;
  return open === undefined ? state.approvedConfirmations : [...state.approvedConfirmations, open];
}

export function reconcileAuthority(session: Session, authority: Authority): void {
  const { state } = session;
  const roles = authority(state.principal);
  if (roles === undefined && !state.revoked) {
    session.emit("AUTHORITY_CHANGED", { roles: [], revoked: true });
    const error = session.error("AUTHORITY_REVOKED", `The authority of "${state.principal.user}" has been revoked.`);
    stopAll(session, { cause: "halt", error });
  } else if (roles !== undefined && [...roles].sort().join("\0") !== [...state.principal.roles].sort().join("\0")) {
    session.emit("AUTHORITY_CHANGED", { roles });
    session.cleared.clear();
  }
  session.grants.keepOnly(({ by }) => giverStands(by, authority(by)));
  if (standingConfirmations(state).some((asked) => !approversStand(asked, authority))) {
    voidApprovals(session, "Someone who approved no longer has the authority to.", true);
  }
}

function approversStand({ request, approvals, grant }: ConfirmationState, authority: Authority): boolean {
  if (grant !== undefined) return approvals.every(({ by }) => giverStands(by, authority(by)));
  const roles = rolesAmong(request.confirmations);
  const then = approvals.map((approval) => approval.by);
  const now = then.flatMap((person) => {
    const held = authority(person);
    return held === undefined ? [] : [{ ...person, roles: held }];
  });
  return now.length === then.length && rolesMet(roles, now) >= rolesMet(roles, then);
}

function voidApprovals(session: Session, reason: string, compensations: boolean): void {
  const { state } = session;
  if (standingConfirmations(state).length === 0) return;
  session.emit("CONFIRMATION_VOIDED", { reason, compensations: compensations || undefined });
  session.cleared.clear();
  for (const track of state.openTracks()) state.dirty.add(track);
}

/** Judges the steps that have not run against the catalog as it is now. */
export function reconcilePins(session: Session): void {
  const { state } = session;
  const changesByPlan = new Map<Plan, ReturnType<typeof changedPins>>();
  const changesOf = ({ plan, item }: Track): ReturnType<typeof changedPins> => {
    const onlyAwaitsItems = item === undefined && state.items !== undefined;
    if (plan === undefined || onlyAwaitsItems) return [];
    const known = changesByPlan.get(plan);
    if (known !== undefined) return known;
    const changes = changedPins(session.world.catalog, state.principal.tenant, plan);
    changesByPlan.set(plan, changes);
    return changes;
  };
  const changed = state.openTracks().filter((track) => changesOf(track).length > 0);
  if (changed.length === 0) return;

  const listed = new Set(state.openConfirmation?.steps.map(({ track }) => track));
  const resting = changed.find((track) => restsOnApproval(track, listed));
  if (resting !== undefined) {
    const what = changesOf(resting).map(({ what }) => what);
    voidApprovals(session, `The catalog has changed: ${what.join(", ")}.`, true);
  }
  sweep(session, changed, (track) => {
    const changes = changesOf(track);
    const [first] = changes;
    if (first === undefined || track.outcome !== undefined) return;
    withdrawChanged(
      session,
      track,
      track.plan as Plan,
      changes.some((change) => change.trigger === "KNOWLEDGE_CHANGED"),
    );
    if (!track.isStopping) session.emit("PLAN_INVALIDATED", { item: track.item, reason: first.trigger });
  });
}

/**
 * A track keeps its old pins for as long as it is in review or being undone. Once its own approvals are void,
 * it must not go on voiding those that are given afterwards.
 */
function restsOnApproval(track: Track, listed: ReadonlySet<Track>): boolean {
  if (track.isStopping) return track.applied.some((write) => write.approval !== undefined);
  if (track.steps.some((step) => step.approval !== undefined)) return true;
  return track.invalid === undefined || listed.has(track);
}

/** What a changed capability read no longer stands. */
function withdrawChanged(session: Session, track: Track, plan: Plan, knowledgeChanged: boolean): void {
  const { catalog } = session.world;
  const changed = track.steps.filter((step) => {
    const id = step.planned?.reuses?.source ?? step.capabilityId;
    if (!Object.hasOwn(plan.pins.capabilities, id)) return false;
    return !catalog.capabilities.has(id) || catalog.digests.capability(id) !== plan.pins.capabilities[id];
  });
  if (track.isStopping) return;
  if (knowledgeChanged)
    withdraw(
      session,
      track.steps.filter((step) => !step.isWrite),
      "KNOWLEDGE_CHANGED",
    );
  else
    withdraw(
      session,
      changed.filter((step) => !step.isWrite),
      "CAPABILITY_CHANGED",
    );
}

/** An expired confirmation is asked again, on fresh values. */
export function reconcileExpiry(session: Session): void {
  const { state, now } = session;
  const confirmations = [...state.approvedConfirmations, ...(state.openConfirmation ? [state.openConfirmation] : [])];
  if (confirmations.every(({ request }) => now <= request.expiresAt)) return;
  const tracks = state.openTracks();
  const lapsed = (track: Track): boolean =>
    track.steps.some(
      ({ approval, status, doubt }) =>
        approval !== undefined && status === "PENDING" && !doubt && now > approval.expiresAt,
    );
  const openLapsed = state.openConfirmation !== undefined && now > state.openConfirmation.request.expiresAt;
  if (!openLapsed && !tracks.some(lapsed)) return;

  voidApprovals(session, "The confirmation expired.", false);
  sweep(session, tracks, (track) => {
    if (track.invalid === undefined && !track.isStopping) refreshAllReads(session, track);
  });
}
