import type { Capability } from "../../model/capability.js";
import type { Agent } from "../../model/organisation.js";
import type { RiskLevel } from "../../model/risk.js";

export interface Price {
  latencyMs: number;
  cost: number;
  risk: RiskLevel;
  confidence: number;
  reliability: number;
  /** Where the figures came from, if they were observed. */
  basis?: string;
}

/** One allowed way to take a step: a capability, one agent's offer of it, or the reuse of its evidence. */
export interface Candidate {
  /** A capability's id, or `reuse:<fact>`. */
  id: string;
  /** For evidence, its source. */
  capability: Capability;
  reusedFact?: string;
  agent?: Agent;
  needs: readonly string[];
  /** The facts that this plan may take from it. A replan can leave it fewer than it has. */
  provides: readonly string[];
  price: Price;
  /** Its `when` is assumed to be true. */
  undecided: boolean;
  conditional: boolean;
  confirmations: readonly string[];
  verifier?: Candidate;
  /** Policy denies its compensation, whatever the values. */
  cannotBeUndone?: boolean;
}

/** Something that search will not see, and why. */
export interface Removal {
  id: string;
  needs: readonly string[];
  provides: readonly string[];
  cause: "denied" | "inapplicable" | "unusable";
  reason: string;
}

export function isRemoval(outcome: Candidate | Removal): outcome is Removal {
  return "cause" in outcome;
}

export function writes(candidate: Candidate): boolean {
  return candidate.reusedFact === undefined && candidate.capability.effect !== "read";
}
