import { evidenceOfFewer, evidenceOfMore } from "../statistics/sequential.js";

export const HARMS = ["failed", "corrected", "clarified", "replanned", "slow"] as const;
export type Harm = (typeof HARMS)[number];

/** The chance that a harmless release is ever rolled back, split evenly among the harms. */
const FALSE_ALARMS = 0.04;
const DECISIVE = HARMS.length / FALSE_ALARMS;

/** The tasks of one arm while the release had one share. */
export interface Cohort extends Record<Harm, number> {
  share: number;
  treated: boolean;
  tasks: number;
}

export interface Verdict {
  verdict: "WORSE" | "BETTER" | "UNDECIDED";
  /** The harms on which the arms differ decisively. */
  because: Harm[];
}

/** A release that is worse in one way is worse, however much better it is in another. */
export function verdictOn(cohorts: readonly Cohort[]): Verdict {
  const live = cohorts.filter(({ share }) => share > 0);
  const decidedBy = (evidence: typeof evidenceOfMore): Harm[] =>
    HARMS.filter((harm) => {
      const incidents = live.map(({ share, treated, [harm]: count }) => ({
        share,
        treated: treated ? count : 0,
        control: treated ? 0 : count,
      }));
      return evidence(incidents) >= DECISIVE;
    });
  const worse = decidedBy(evidenceOfMore);
  if (worse.length > 0) return { verdict: "WORSE", because: worse };
  const better = decidedBy(evidenceOfFewer);
  return { verdict: better.length > 0 ? "BETTER" : "UNDECIDED", because: better };
}
