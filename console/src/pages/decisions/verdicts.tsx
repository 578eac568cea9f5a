import type { ReactNode } from "react";
import type { DecisionKind } from "../../../../src/model/decision.js";
import { phrases } from "../../text/phrases.js";
import { Badge, type Tone } from "../../ui/badge.js";

/** Apart from the other terms, where `DENIED` is said of a plan. */
export const verdictWords = phrases({
  ALLOWED: ["Allowed", "Permitida"],
  DENIED: ["Denied", "Negada"],
  WAITING: ["Waiting", "Aguardando"],
  APPROVED: ["Approved", "Aprovada"],
  REJECTED: ["Rejected", "Rejeitada"],
});

const TONES: Readonly<Record<DecisionKind, Tone>> = {
  ALLOWED: "accent",
  DENIED: "danger",
  WAITING: "warning",
  APPROVED: "success",
  REJECTED: "danger",
};

export function VerdictBadge({ of }: { of: DecisionKind }): ReactNode {
  return <Badge tone={TONES[of]}>{verdictWords[of]}</Badge>;
}
