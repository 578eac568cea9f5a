import type { Capability } from "../model/capability.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";

/** The name of a bare `@confirm` among the roles that must confirm. */
export const BARE_CONFIRMATION = "";

export interface PolicyQuestion {
  /** For a delegated task, with only the roles that requester and agent share. */
  principal: Principal;
  capability: Capability;
  /** Resolved. Empty when it names none; `undefined` when not known yet. Every one must be allowed. */
  resources: readonly string[] | undefined;
  /** The capability's own `context`, evaluated. */
  context: Readonly<Record<string, unknown>>;
  /** Keys of the context that are not known yet. It may name `records` and `untrusted` too. */
  unknownContext?: readonly string[];
  agentId?: string;
  records: number;
  reusedEvidence: boolean;
  untrusted: boolean;
}

export interface PolicyDecision {
  /** `conditional` only when the question has unknowns. */
  outcome: "allow" | "deny" | "conditional";
  /** Sorted and distinct. Under `conditional`, those that are certain if it is allowed. */
  confirmations: readonly string[];
  /** The policies that decided it. */
  policyIds: readonly string[];
  /** Why it is denied. It quotes no resource and no context value. */
  reason?: string;
}

/** Pure and synchronous. It never throws: a policy that fails to evaluate denies. */
export interface PolicyEngine {
  decide(question: PolicyQuestion): PolicyDecision;
  /** What its policies cannot do as written, given these capabilities. */
  lint?(capabilities: Iterable<PolicySubject>): Diagnostic[];
}

export type PolicySubject = Pick<Capability, "id" | "origin" | "effect" | "context" | "run">;
