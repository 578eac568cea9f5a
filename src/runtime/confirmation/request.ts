import { sha256 } from "../../model/digest.js";
import type { EventData, ListedWrite } from "../../model/events.js";
import { GRANT_LIMITS } from "../../model/grant.js";
import { higherRisk, type RiskLevel } from "../../model/risk.js";
import { BARE_CONFIRMATION } from "../../policy/decision.js";
import { carryApproval } from "../amendment/carry.js";
import { amendableFields } from "../amendment/fields.js";
import { asksAnyone } from "../grants/terms.js";
import { answerByGrant } from "../grants/use.js";
import { bySlice, compacted, isLong, type Sliced } from "../items/slices.js";
import type { Session } from "../session.js";
import type { Allowed } from "../steps/judge.js";
import { rolesAmong } from "./approvers.js";
import type { Assessment } from "./assess.js";
import { Changes } from "./changes.js";
import { startDryRuns } from "./dry-runs.js";
import { listWrite } from "./listing.js";
import { Reach } from "./reach.js";

type Asked = EventData["CONFIRMATION_REQUESTED"];

/** A confirmation in the making. It keeps little of each write's judgement, so a long list can be added in slices. */
export class Request {
  private readonly writes: ListedWrite[] = [];
  private readonly later: Asked["later"][number][] = [];
  /** Who must confirm the listed writes, who the later ones, and who has approved any before. */
  private readonly asking = [new Set<string>(), new Set<string>(), new Set<string>()] as const;
  private risk: RiskLevel = "LOW";
  private readonly reach: Reach;
  private readonly changes: Changes;
  /** The writes that a grant would have to cover. Absent once they are more than any grant can. */
  private forGrant: Allowed[] | undefined = [];
  /** Only a run with no items can be amended, and all of its writes come at once. */
  private lastAdded: readonly Allowed[] = [];

  constructor(private readonly session: Session) {
    this.reach = new Reach(session);
    this.changes = new Changes(session);
  }

  begin(): Sliced {
    return this.changes.recallEarlier();
  }

  /** Returns false, having added nothing, if dry runs must end first. */
  add(assessments: readonly Assessment[], isCritical: boolean): boolean {
    const { session, asking } = this;
    const allowed = assessments.flatMap((assessment) => assessment.listed);
    const deferred = assessments.flatMap((assessment) => assessment.later);
    const writes = allowed.map((write) => listWrite(session, write));
    if ((session.options.simulate || isCritical) && startDryRuns(session, allowed, writes)) return false;

    for (const write of isLong(session.state) ? compacted(writes) : writes) this.writes.push(write);
    for (const { step } of deferred) this.later.push({ stepId: step.id, capabilityId: step.capabilityId });
    const confirmations = [
      allowed.flatMap((write) => write.decision.confirmations),
      deferred.flatMap((write) => write.decision.confirmations),
      allowed.flatMap((write) => write.step.approval?.confirmations ?? []),
    ];
    for (const [index, roles] of confirmations.entries()) for (const role of roles) asking[index]?.add(role);
    const risks = [
      ...assessments.map(({ track }) => track.plan?.riskLevel ?? "LOW"),
      ...writes.map(({ risk }) => risk),
    ];
    this.risk = risks.reduce(higherRisk, this.risk);
    this.reach.add(allowed);
    this.changes.add(allowed, writes);
    this.lastAdded = allowed;
    const bound = ({ step: { approval } }: Allowed): boolean => approval !== undefined && approval.grant === undefined;
    this.forGrant = this.forGrant?.concat(
      [...allowed, ...deferred].filter((write) => asksAnyone(write) || bound(write)),
    );
    if ((this.forGrant?.length ?? 0) > GRANT_LIMITS.mostTimes) this.forGrant = undefined;
    return true;
  }

  /** Asks for confirmation of what was added, unless the open confirmation already asks for just that. */
  *ask(): Sliced {
    const { session, writes, later, risk } = this;
    const { state, options } = session;
    const confirmations = this.confirmations();
    const content = session.vault.digest(
      JSON.stringify([writes.map((write) => write.key), later, confirmations, risk]),
    );
    const previous = state.latestConfirmation;
    if (state.openConfirmation?.request.content !== content) yield* this.open(content, confirmations);
    const by = options.autoApprover;
    if (
      by !== undefined &&
      !by.agent &&
      state.openConfirmation !== undefined &&
      rolesAmong(confirmations).length === 0
    ) {
      session.emit("CONFIRMATION_APPROVED", { gate: state.openConfirmation.request.gate, by, complete: true });
    }
    if (this.forGrant !== undefined) answerByGrant(session, this.forGrant, previous);
  }

  private *open(content: string, confirmations: readonly string[]): Sliced {
    const { session, writes, later, risk } = this;
    const { state } = session;
    if (state.openConfirmation !== undefined)
      session.emit("CONFIRMATION_VOIDED", { reason: "The writes have changed." });
    // The store catches up on what was voided before it hears of the same writes again.
    if (isLong(state)) yield;
    const gate = state.lastGate + 1;
    const changes = this.changes.describe(confirmations, risk);
    const amendable = amendableFields(session, writes);
    const amending = state.amending && { ...state.amending };
    const asked: Asked = {
      gate,
      fingerprint: sha256(JSON.stringify([state.principal.tenant, state.runId, gate, content])).slice(0, 32),
      content,
      writes,
      later,
      confirmations,
      risk,
      blastRadius: this.reach.radius,
      expiresAt: session.now + session.world.catalog.limits.confirmationTtlMs,
      changes: changes.length > 0 ? session.vault.put(changes) : undefined,
      amendable: amendable.length > 0 ? amendable : undefined,
    };
    if (isLong(state)) yield* recordInParts(session, asked);
    else session.emit("CONFIRMATION_REQUESTED", asked);
    if (amending !== undefined) carryApproval(session, amending, this.lastAdded);
  }

  /** Where no listed write asks for anyone, those who must confirm what follows are asked to let it begin. */
  private confirmations(): string[] {
    const { options, state } = this.session;
    const otherwise = options.simulate ? [] : [BARE_CONFIRMATION];
    const chosen = [...(this.asking.find((roles) => roles.size > 0) ?? otherwise)];
    // One who amends as a manager may approve the smaller write as one, though policy would leave it to the requester.
    const amendedAs = rolesAmong(chosen).length === 0 ? state.amending?.event.role : undefined;
    return [...new Set([...chosen, ...(amendedAs === undefined ? [] : [amendedAs])])].sort();
  }
}

/** The later writes are spread over the parts evenly. */
function recordInParts(session: Session, asked: Asked): Sliced {
  const laterAt = (index: number): number => Math.floor((asked.later.length * index) / asked.writes.length);
  return bySlice(asked.writes, (writes, from, isLast) => {
    const later = asked.later.slice(from && laterAt(from), isLast ? undefined : laterAt(from + writes.length));
    session.emit("CONFIRMATION_REQUESTED", {
      ...asked,
      writes,
      later,
      from: from || undefined,
      more: !isLast || undefined,
    });
  });
}
