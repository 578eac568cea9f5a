import { riskRank } from "../../model/risk.js";
import type { Situation } from "../situation.js";
import type { Candidate } from "./candidate.js";

export interface Breach {
  bound: "minConfidence" | "maxRisk";
  reason: string;
}

/** The bounds that one step breaks by itself. */
export function breachesOfStep({ bounds, say }: Situation, { id, agent, reusedFact, price }: Candidate): Breach[] {
  const breaches: Breach[] = [];
  const { minConfidence = 0, maxRisk = "CRITICAL" } = bounds;
  const add = (bound: Breach["bound"], problem: string): void => {
    const subject = agent === undefined ? id : say.byAgent(id, agent.id);
    breaches.push({ bound, reason: reusedFact === undefined ? `${subject}: ${problem}` : say.ofReuse(id, problem) });
  };
  if (price.confidence < minConfidence) add("minConfidence", say.confidenceUnder(price.confidence, minConfidence));
  if (riskRank(price.risk) > riskRank(maxRisk)) add("maxRisk", say.riskOver(price.risk, maxRisk));
  return breaches;
}

/** Its own, and those of the verifier that must follow it. */
export function breachesOf(situation: Situation, candidate: Candidate): Breach[] {
  const own = breachesOfStep(situation, candidate);
  return candidate.verifier === undefined ? own : [...own, ...breachesOfStep(situation, candidate.verifier)];
}
