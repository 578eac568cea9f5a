import { keyLifeMs } from "../../model/capability.js";
import type { RunEvent } from "../../model/events.js";
import { isProxyStatus } from "../../model/failure.js";
import type { PlannedUse } from "./planned.js";
import { itemPrefixOf } from "./readings.js";

export type Start = RunEvent<"PLAN_STEP_STARTED">;
export type Intent = NonNullable<Start["write"]>;

export interface SentWrite {
  start: Start;
  intent: Intent;
  position: number;
  use: PlannedUse | undefined;
  inFlight: boolean;
  /** As far as the attempts that have ended show. */
  outcome: "nothing" | "doubt" | "applied";
  /** When the earliest of the attempts that have ended may have taken its key to the service. */
  keySentAt: number | undefined;
  /** Its latest attempt recorded a receipt, and so may have taken effect. */
  hasReceipt?: boolean;
  /** An attempt before the latest is unaccounted for. The latest one's receipt cannot speak for that. */
  hadDoubt: boolean;
  /** Its check passed, or a person took the question over. */
  checked: boolean;
}

function leavesDoubt({ delivery, status, inDoubt }: RunEvent<"PLAN_STEP_FAILED">, { effect }: Intent): boolean {
  if (inDoubt || delivery === "unknown") return true;
  // An unsent call's status is that of a token's request.
  if (delivery === "unsent") return false;
  return isProxyStatus(status) || (delivery === "errored" && effect !== "transactional");
}

/** Follows what became of each write. It works doubt out from how calls ended, and does not trust `inDoubt` to be set. */
export class Writes {
  readonly byStep = new Map<string, SentWrite>();
  private readonly byKey = new Map<string, SentWrite>();
  private readonly awaitingCheck = new Map<string, Set<SentWrite>>();
  hasItems = false;

  /** Returns why this start may repeat an effect, if it may. */
  start(start: Start, intent: Intent, position: number, use: PlannedUse | undefined): string | undefined {
    const earlier = this.byStep.get(start.stepId) ?? this.byKey.get(intent.idempotencyKey);
    const outcome = earlier?.inFlight ? "doubt" : (earlier?.outcome ?? "nothing");
    const sameKey = earlier?.intent.idempotencyKey === intent.idempotencyKey;
    const keySentAt = sameKey ? (earlier.keySentAt ?? (earlier.inFlight ? earlier.start.at : undefined)) : undefined;
    const write: SentWrite = {
      start,
      intent,
      position,
      use,
      inFlight: true,
      outcome,
      keySentAt,
      hadDoubt: outcome !== "nothing",
      checked: false,
    };
    this.byStep.set(start.stepId, write);
    this.byKey.set(intent.idempotencyKey, write);
    if (use?.verify !== undefined) {
      const key = this.checkKey(start.stepId, use.verify);
      const waiting = this.awaitingCheck.get(key) ?? new Set();
      if (earlier !== undefined) waiting.delete(earlier);
      this.awaitingCheck.set(key, waiting.add(write));
    }

    if (earlier === undefined || outcome === "nothing") return undefined;
    if (outcome === "applied") return "was sent again after it was applied";
    if (!earlier.intent.idempotent || !intent.idempotent) return "was sent again while in doubt, and is not idempotent";
    if (!sameKey) return "was sent again under another key";
    // A clock that has stepped back that far shows no more than one that has run on.
    const keyAgeMs = Math.abs(start.at - (keySentAt ?? start.at));
    return keyAgeMs > keyLifeMs(earlier.intent) ? "was sent again after its idempotency key had expired" : undefined;
  }

  follow(event: RunEvent): void {
    if (event.type === "PLAN_STEP_COMPLETED") this.passCheck(event.stepId, event.capabilityId);
    const { stepId } = event.type === "REVIEW_REQUESTED" ? event.error : (event as { stepId?: string });
    const write = stepId === undefined ? undefined : this.byStep.get(stepId);
    if (write === undefined) return;

    if (event.type === "PLAN_STEP_COMPLETED") {
      write.inFlight = false;
      write.outcome = "applied";
      write.checked ||= event.by === "review";
    } else if (event.type === "PLAN_STEP_FAILED") {
      write.inFlight = false;
      if (event.delivery !== "unsent") write.keySentAt ??= write.start.at;
      if (event.delivery === "partial" && !event.inDoubt) write.outcome = "applied";
      if (write.outcome === "nothing" && leavesDoubt(event, write.intent)) write.outcome = "doubt";
      if (write.outcome === "nothing" && write.hasReceipt && event.crashed) write.outcome = "doubt";
    } else if (event.type === "RECEIPT_RECORDED") {
      write.hasReceipt = true;
    } else if (event.type === "RECEIPT_CHECKED") {
      if (event.finding === "notApplied" && write.hasReceipt && !write.hadDoubt) write.outcome = "nothing";
      write.hasReceipt = false;
    } else if (event.type === "PLAN_STEP_INTERRUPTED") {
      write.inFlight = false;
    } else if (event.type === "REVIEW_REQUESTED" && event.error.code === "VERIFICATION_FAILED") {
      write.outcome = "doubt";
    } else if (event.type === "REVIEW_SETTLED" && event.decision === "retry" && write.outcome === "doubt") {
      write.outcome = "nothing";
    }
  }

  mayHaveLanded(stepId: string): boolean {
    const write = this.byStep.get(stepId);
    return write !== undefined && (write.inFlight || write.outcome !== "nothing");
  }

  /** One check answers for one write, which must have ended before it. */
  private passCheck(stepId: string, capabilityId: string): void {
    const waiting = this.awaitingCheck.get(this.checkKey(stepId, capabilityId));
    for (const write of waiting ?? []) {
      if (write.inFlight || write.outcome === "nothing") continue;
      write.checked = true;
      waiting?.delete(write);
      return;
    }
  }

  private checkKey(stepId: string, capabilityId: string): string {
    return `${this.hasItems ? itemPrefixOf(stepId) : ""} ${capabilityId}`;
  }
}
