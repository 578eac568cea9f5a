import type { ListedWrite, RunEvent } from "../../model/events.js";
import type { GrantTerms } from "../../model/grant.js";
import type { Plan } from "../../model/plan.js";
import type { Principal } from "../../model/principal.js";
import { BARE_CONFIRMATION } from "../../policy/decision.js";
import { objectionToGrant } from "./grants.js";
import type { Intent, Start, Writes } from "./writes.js";

interface ConfirmationState {
  writes: Map<string, ListedWrite>;
  expiresAt: number;
  approvers: Principal[];
  rejected: boolean;
  grant?: GrantTerms | undefined;
  /** Set once it is voided: the writes that had been sent by then, which it still covers. */
  stillCovers?: readonly string[];
}

/** Works out from the approvals themselves who confirmed what. It ignores their `complete`. */
export class Approvals {
  private readonly confirmations = new Map<number, ConfirmationState>();
  /** Each capability's digest, as it was last planned. */
  private readonly pins = new Map<string, string>();
  /** For each write that was sent with an approval, the digest that its compensation had then. */
  private readonly approvedUndo = new Map<string, string | undefined>();

  constructor(
    private readonly tenant: string,
    private readonly requester: string,
    private readonly writes: Writes,
  ) {}

  addPlan(plan: Plan): void {
    for (const part of [plan, plan.each?.item, plan.each?.otherwise]) {
      for (const [id, pin] of Object.entries(part?.pins?.capabilities ?? {})) this.pins.set(id, pin);
    }
  }

  /** The write as the confirmation that it names showed it. */
  listingOf(start: Start, { gate }: Intent): ListedWrite | undefined {
    return gate === undefined ? undefined : this.confirmations.get(gate)?.writes.get(start.stepId);
  }

  /** It must hear of a write's start before `Writes` does. */
  noteSending(start: Start, intent: Intent): void {
    const undo = this.listingOf(start, intent)?.compensation;
    if (undo !== undefined && !this.writes.mayHaveLanded(start.stepId))
      this.approvedUndo.set(start.stepId, this.pins.get(undo));
  }

  follow(event: RunEvent): void {
    if (event.type === "CONFIRMATION_REQUESTED") {
      const writes = new Map<string, ListedWrite>();
      if (!event.from)
        this.confirmations.set(event.gate, { writes, expiresAt: event.expiresAt, approvers: [], rejected: false });
      for (const write of event.writes) this.confirmations.get(event.gate)?.writes.set(write.stepId, write);
    } else if (event.type === "CONFIRMATION_APPROVED") {
      const asked = this.confirmations.get(event.gate);
      const counts = !event.by.agent && event.by.tenant === this.tenant;
      if (asked !== undefined && counts && event.at <= asked.expiresAt) asked.approvers.push(event.by);
      if (asked !== undefined) asked.grant ??= event.grant;
    } else if (event.type === "CONFIRMATION_REJECTED") {
      const asked = this.confirmations.get(event.gate);
      if (asked !== undefined) asked.rejected = true;
    } else if (event.type === "CONFIRMATION_VOIDED") {
      for (const asked of this.confirmations.values()) {
        const covered = event.compensations ? [] : (asked.stillCovers ?? [...asked.writes.keys()]);
        asked.stillCovers = covered.filter((stepId) => this.writes.mayHaveLanded(stepId));
      }
    }
  }

  /** Why this write was not confirmed as it had to be, if it was not. */
  objection(
    start: Start,
    intent: Intent,
    planned: readonly string[],
    compensates: string | undefined,
  ): string | undefined {
    const required = [
      ...intent.confirmations,
      ...planned,
      ...(intent.effect === "irreversible" ? [BARE_CONFIRMATION] : []),
    ];
    const approvedPin = compensates === undefined ? undefined : this.approvedUndo.get(compensates);
    const isEdited = approvedPin !== undefined && approvedPin !== intent.pin;
    if (isEdited && this.listingOf(start, intent) === undefined) return "is not the compensation that was approved";
    if (intent.gate === undefined) return required.length === 0 ? undefined : "needed a confirmation, and names none";
    const asked = this.confirmations.get(intent.gate);
    const own = asked?.writes.get(start.stepId);
    const listed = own ?? (compensates === undefined ? undefined : asked?.writes.get(compensates));
    if (asked === undefined || listed === undefined) return "is not among the writes of its confirmation";

    if (asked.rejected) return "was rejected";
    if (asked.stillCovers?.includes(listed.stepId) === false) return "rests on a voided confirmation";
    if (own !== undefined && start.at > asked.expiresAt) return "rests on an expired confirmation";
    if (listed.key !== intent.key || start.capabilityId !== (own?.capabilityId ?? listed.compensation)) {
      return "is not the write that was confirmed";
    }
    if (own !== undefined && !this.hasListedFacts(start, own)) return "took other inputs than were confirmed";
    const ungranted = asked.grant && objectionToGrant(asked.grant, start, intent, listed);
    if (ungranted !== undefined) return ungranted;
    if (asked.approvers.length === 0) return "was not approved in time by a person of its tenant";
    const roles = [...new Set([...required, ...listed.confirmations])].filter((role) => role !== BARE_CONFIRMATION);
    const others = asked.approvers.filter((person) => person.user !== this.requester);
    return canFill(roles, others) ? undefined : "lacks a different approver, other than the requester, for each role";
  }

  private hasListedFacts(start: Start, listed: ListedWrite): boolean {
    const taken = new Map(start.facts.map(([name, ref]) => [name, ref ?? null]));
    return listed.facts.every(([name, ref]) => taken.get(name) === (ref ?? null));
  }
}

/** Tries every assignment. A confirmation has a handful of roles. */
function canFill(roles: readonly string[], people: readonly Principal[]): boolean {
  const [role, ...rest] = roles;
  if (role === undefined) return true;
  return people.some(
    (person) =>
      person.roles.includes(role) &&
      canFill(
        rest,
        people.filter((other) => other.user !== person.user),
      ),
  );
}
