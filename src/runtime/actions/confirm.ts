import { RumoError } from "../../model/diagnostic.js";
import { type Principal, sameParty } from "../../model/principal.js";
import { amend } from "../amendment/amend.js";
import { changesAsked } from "../amendment/values.js";
import { rolesAmong, rolesMet, rolesOpen } from "../confirmation/approvers.js";
import { grantAskedFor } from "../grants/give.js";
import { stopAll } from "../items/stop.js";
import { requestReview } from "../repair/give-up.js";
import type { Session } from "../session.js";
import type { ConfirmationState, RunState } from "../state/run-state.js";
import type { Approve, Reject } from "./action.js";

export function forbidden(message: string): RumoError {
  return new RumoError("forbidden", "NOT_AUTHORISED", message);
}

export function requirePerson(by: Principal, verb: string): void {
  if (by.agent) throw forbidden(`An agent cannot ${verb}. Hand this to a person.`);
}

/** The open confirmation, which must be the one that the caller means. */
export function confirmationNamed(state: RunState, fingerprint: string | undefined): ConfirmationState {
  const asked = state.status === "AWAITING_CONFIRMATION" ? state.openConfirmation : undefined;
  if (asked !== undefined && (fingerprint === undefined || fingerprint === asked.request.fingerprint)) return asked;
  const message =
    asked === undefined
      ? `Run ${state.runId} awaits no confirmation: it is ${state.status}.`
      : `That fingerprint is stale, used or another run's. Run ${state.runId} awaits a different confirmation: look at it again.`;
  throw new RumoError("conflict", "STALE_CONFIRMATION", message);
}

/** Throws unless this person's approval would count. */
export function requireApprover(state: RunState, asked: ConfirmationState, by: Principal): void {
  requirePerson(by, "approve");
  const roles = rolesAmong(asked.request.confirmations);
  if (roles.length === 0) return;
  const earlier = asked.approvals.map((approval) => approval.by);
  if (sameParty(by, state.principal)) {
    throw forbidden(
      `"${by.via ?? by.user}" asked for this run, so someone else must approve it, with the role ${listed(roles)}.`,
    );
  }
  if (earlier.some((person) => sameParty(person, by))) {
    throw new RumoError(
      "conflict",
      "ALREADY_APPROVED",
      `"${by.via ?? by.user}" has approved already. Each role takes a different person.`,
    );
  }
  if (rolesMet(roles, [...earlier, by]) <= rolesMet(roles, earlier)) {
    throw forbidden(`"${by.user}" cannot approve this: it needs the role ${listed(rolesOpen(roles, earlier))}.`);
  }
}

export function requireRejecter(state: RunState, asked: ConfirmationState, by: Principal): void {
  requirePerson(by, "reject a confirmation");
  const roles = rolesAmong(asked.request.confirmations);
  if (roles.length > 0 && by.user !== state.principal.user && rolesMet(roles, [by]) === 0) {
    throw forbidden(`Only the requester or someone with the role ${listed(roles)} can reject this.`);
  }
}

/** For one who has passed `requireApprover`. Returns a refusal that still moves the run on: an expired confirmation is asked again. */
export function approve(session: Session, asked: ConfirmationState, action: Approve): RumoError | undefined {
  const { by } = action;
  const roles = rolesAmong(asked.request.confirmations);
  const met = rolesMet(roles, [...asked.approvals.map((approval) => approval.by), by]);
  if (session.now > asked.request.expiresAt) {
    const message = "That confirmation has expired. The run asks again, on fresh values: look at it again.";
    return new RumoError("conflict", "CONFIRMATION_EXPIRED", message);
  }
  const note = action.note ? session.vault.put(action.note) : undefined;
  const changes = action.amend ? changesAsked(session, asked.request.writes, action.amend) : [];
  if (changes.length > 0) {
    amend(session, asked, changes, { by, role: roles.find((role) => by.roles.includes(role)), note });
    return undefined;
  }
  const gives = grantAskedFor(session, asked.request, action);
  session.emit("CONFIRMATION_APPROVED", { gate: asked.request.gate, by, note, complete: met === roles.length, gives });
  return undefined;
}

/** For one who has passed `requireRejecter`. */
export function reject(session: Session, asked: ConfirmationState, { by, reason }: Reject): void {
  session.emit("CONFIRMATION_REJECTED", {
    gate: asked.request.gate,
    by,
    reason: reason ? session.vault.put(reason) : undefined,
  });

  const error = session.error(
    "CONFIRMATION_REJECTED",
    `"${by.user}" rejected the writes${reason ? `: ${reason}` : "."}`,
  );
  for (const { id: stepId, compensates, track, capabilityId } of asked.steps) {
    if (compensates === undefined) continue;
    const message = `"${by.user}" rejected "${capabilityId}", so "${compensates.capabilityId}" is not undone.`;
    requestReview(session, track, session.error("COMPENSATION_FAILED", message, { stepId }));
  }
  stopAll(session, { cause: "rejection", error });
}

function listed(roles: readonly string[]): string {
  return roles.map((role) => `"${role}"`).join(" or ");
}
