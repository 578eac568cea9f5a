import type { Capability } from "../../model/capability.js";
import type { Claim, StepTotal } from "../../model/total.js";
import { claimOn } from "../../policy/totals.js";
import type { Step } from "../../runtime/state/step.js";
import { type Gathered, viewOf } from "../../runtime/steps/gather.js";
import { type KnownFacts, knownFacts } from "./known-facts.js";
import type { Occasion } from "./occasion.js";
import type { Scene } from "./scene.js";
import { capabilityIn } from "./worlds.js";

/** What a write asks of the tried catalog's totals. */
export interface Claims {
  made: Claim[];
  /** The totals for which a fact is pending. */
  open: StepTotal[];
  /** The id of one whose `sum` or `by` is unfit, which denies the write. */
  unreadable?: string;
}

export interface Prepared extends KnownFacts {
  capability: Capability;
  claims: Claims;
}

export const NO_CLAIMS: Claims = { made: [], open: [] };

/** A step's capability, facts and claims under the tried catalog. Nothing if that lacks the capability. */
export function prepare(scene: Scene, step: Step): Prepared | undefined {
  const capability = capabilityIn(scene.worlds, step.capabilityId);
  if (capability === undefined) return undefined;
  const known = knownFacts(scene, step, capability);
  return { ...known, capability, claims: claimsOf(scene, step, capability, known.current) };
}

export function claimsIn(occasion: Occasion, step: Step = occasion.step): Claims {
  return prepare(occasion, step)?.claims ?? NO_CLAIMS;
}

function claimsOf(scene: Scene, step: Step, capability: Capability, facts: Gathered): Claims {
  const claims: Claims = { made: [], open: [] };
  if (capability.totals === undefined) return claims;
  const view = viewOf(scene.session, capability, facts);
  const undone = step.compensates && (capabilityIn(scene.worlds, step.compensates.capabilityId)?.totals ?? []);
  for (const total of capability.totals) {
    // A compensation counts where it can be read, but not in a total that its write leaves.
    if (undone?.some(({ id, counts }) => counts && id === total.id)) continue;
    const claim = claimOn(total, view);
    if (claim === undefined) claims.open.push(total);
    else if (!("problem" in claim)) claims.made.push(claim);
    else if (undone === undefined) claims.unreadable ??= total.id;
  }
  return claims;
}
