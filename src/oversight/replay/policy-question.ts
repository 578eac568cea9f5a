import type { RunEvent } from "../../model/events.js";
import type { PlanStep } from "../../model/plan.js";
import { sortedDistinct } from "../../policy/combination.js";
import { batchLimit, largestSize } from "../../runtime/items/batches.js";
import { withValues } from "../../runtime/steps/gather.js";
import { type Allowed, askPolicy, type Judgement } from "../../runtime/steps/judge.js";
import type { Prepared } from "./claims.js";
import { without } from "./known-facts.js";
import type { Occasion } from "./occasion.js";

/** A step under the tried catalog, with all that the record has for it. */
export type Retrial = Prepared & Pick<Allowed, "totals">;

/** Policy's answer. With no plan, nothing says which agent would have performed the step, so each must be allowed. */
export function askPolicyAgain(occasion: Occasion, retrial: Retrial): Judgement {
  const write = occasion.step.compensates;
  if (write?.approvedUndo !== undefined && !wereAskedAgain(occasion, write.approvedUndo.confirmations)) {
    const { approvedUndo } = write;
    write.edit().approvedUndo = undefined;
    const judged = askPolicyAgain(occasion, retrial);
    write.edit().approvedUndo = approvedUndo;
    return judged;
  }
  const agents = occasion.step.id === "" ? retrial.capability.agents : [];
  const judgements = agents.map((agentId) => {
    occasion.step.planned = { agentId } as PlanStep;
    return askAsBatch(occasion, retrial);
  });
  return judgements.find(({ verdict }) => verdict !== "allowed") ?? judgements[0] ?? askAsBatch(occasion, retrial);
}

/** A batch shrinks to the largest that policy allows, and needs the confirmations of that and of one item alone. */
function askAsBatch(occasion: Occasion, { capability, current, totals, remade }: Retrial): Judgement {
  const { session, step, facts, untrusted = false } = occasion;
  const sent = { ...withValues(session, current, without(facts, remade)), untrusted: untrusted || current.untrusted };
  const ask = (records: number): Judgement => askPolicy(session, { step, capability, gathered: sent, totals }, records);
  if (sent.facts !== current.facts) {
    const fresh = askPolicy(session, { step, capability, gathered: current, totals }, 1);
    if (fresh.verdict !== "allowed") return fresh;
  }
  const alone = ask(1);
  const most = Math.min(batchLimit(session, step, capability), batchSizeOf(occasion));
  if (alone.verdict !== "allowed" || most <= 1) return alone;
  const batch = ask(largestSize(most, (size) => ask(size).verdict === "allowed"));
  if (batch.verdict !== "allowed") return alone;
  const confirmations = sortedDistinct([...alone.decision.confirmations, ...batch.decision.confirmations]);
  return { ...batch, decision: { ...batch.decision, confirmations } };
}

const listedCounts = new WeakMap<RunEvent, Map<string, number>>();

function batchSizeOf({ event, step }: Occasion): number {
  if (event.type === "PLAN_STEP_STARTED") return event.write?.records ?? 1;
  // Once approved, a batch shrinks to the size that its approval covers.
  if (event.type !== "CONFIRMATION_REQUESTED" || event.at <= (step.approval?.expiresAt ?? 0)) return 1;
  let counts = listedCounts.get(event);
  if (counts === undefined) {
    counts = new Map();
    for (const { capabilityId } of event.writes) counts.set(capabilityId, (counts.get(capabilityId) ?? 0) + 1);
    listedCounts.set(event, counts);
  }
  return counts.get(step.capabilityId) ?? 1;
}

/**
 * A compensation that was edited after its write was approved needs that write's approvers. Only an edit that they were
 * really asked about counts: under the tried catalog, the write would have been approved with its compensation as it is.
 */
function wereAskedAgain({ step, event, confirmations }: Occasion, approvers: readonly string[]): boolean {
  const hasOwnConfirmation = event.type === "CONFIRMATION_REQUESTED" || step.approval !== undefined;
  return hasOwnConfirmation && approvers.every((role) => confirmations.includes(role));
}
