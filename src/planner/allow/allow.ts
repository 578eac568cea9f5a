import { type Capability, isWrite } from "../../model/capability.js";
import type { PolicyEngine } from "../../policy/decision.js";
import type { Discovery } from "../discover/discover.js";
import { verifierOf } from "../discover/goal-index.js";
import type { Pace } from "../pace.js";
import type { Situation } from "../situation.js";
import { breachesOfStep } from "./bounds.js";
import { type Candidate, isRemoval, type Removal } from "./candidate.js";
import { Eligibility, removal } from "./eligibility.js";
import type { AbsentFacts } from "./pending.js";
import { applyReplacementRules } from "./replacement.js";

export interface Allowed {
  /** In a canonical order. */
  candidates: readonly Candidate[];
  removals: readonly Removal[];
}

/** Sorts what was discovered into what search may use and what it must never see. */
export function allow(
  situation: Situation,
  discovery: Discovery,
  context: { policy: PolicyEngine; absent: AbsentFacts; pace: Pace },
): Allowed {
  const eligibility = new Eligibility(situation, context.policy, context.absent);
  const candidates: Candidate[] = [];
  const removals: Removal[] = [];
  const file = (outcome: Candidate | Removal): void => {
    if (isRemoval(outcome)) removals.push(outcome);
    else candidates.push(outcome);
  };
  for (const capability of discovery.capabilities) {
    context.pace();
    const verifier = isWrite(capability) ? verifierOf(situation.catalog, capability) : undefined;
    for (const outcome of eligibility.admit(capability)) {
      if (!isRemoval(outcome) && deniesUndoing(situation, eligibility, capability)) outcome.cannotBeUndone = true;
      file(
        verifier === undefined || isRemoval(outcome)
          ? outcome
          : withVerifier(situation, eligibility, outcome, verifier),
      );
    }
  }
  for (const offer of discovery.evidence) {
    const source = situation.catalog.capabilities.get(offer.source);
    if (source !== undefined) file(eligibility.admitEvidence(offer, source));
  }
  return applyReplacementRules(situation, { candidates, removals });
}

function deniesUndoing({ catalog }: Situation, eligibility: Eligibility, { compensation }: Capability): boolean {
  const undo = compensation === undefined ? undefined : catalog.capabilities.get(compensation);
  return (
    undo !== undefined && eligibility.admit(undo).every((outcome) => isRemoval(outcome) && outcome.cause === "denied")
  );
}

/** A write that could not be checked afterwards is of no use. */
function withVerifier(
  situation: Situation,
  eligibility: Eligibility,
  write: Candidate,
  verifier: Capability,
): Candidate | Removal {
  const outcomes = eligibility.admit(verifier);
  const offers = outcomes.flatMap((outcome) => (isRemoval(outcome) ? [] : outcome));
  const [best] = offers.sort((a, b) => compareVerifiers(situation, a, b));
  if (best !== undefined) return { ...write, verifier: best };
  const [first] = outcomes.filter(isRemoval);
  const reason = situation.say.verifierUnusable(verifier.id, first?.reason ?? situation.say.noHandler);
  return removal(write, first?.cause === "denied" ? "denied" : "unusable", reason);
}

/** Among the agents that offer one verifier. */
function compareVerifiers(situation: Situation, a: Candidate, b: Candidate): number {
  const isPreferred = ({ agent }: Candidate): number => Number(agent?.id === situation.goal.affinity);
  return (
    breachesOfStep(situation, a).length - breachesOfStep(situation, b).length ||
    b.price.confidence - a.price.confidence ||
    b.price.reliability - a.price.reliability ||
    isPreferred(b) - isPreferred(a) ||
    a.price.latencyMs - b.price.latencyMs ||
    a.price.cost - b.price.cost
  );
}
