import type { Threshold, Thresholds } from "../suggestions/thresholds.js";
import type { Chance, Detector, Pattern } from "./detector.js";
import { corroborated, countBy, pValueAgainstChance, pValueAgainstRest } from "./significance.js";
import type { Sighting, Subject, Tally, Witness } from "./tally.js";

/** The chance that noise alone yields any suggestion, shared evenly among the detectors and then their tests. */
const FALSE_DISCOVERY = 0.02;
/** Working out a sequence's base rate reads every task, so only the most frequent signs are tested. */
const MOST_CANDIDATES = 500;
const PREVAILING = 0.8;

export interface Finding {
  detector: Detector;
  pattern: Pattern;
  witnesses: readonly Witness[];
}

interface Candidate {
  name: string;
  subject: Subject;
  sign: string;
  sightings: readonly Sighting[];
  chance: Chance | undefined;
  /** The tasks of all subjects that show it. */
  everywhere: number;
}

/** The patterns that have enough evidence, that chance does not explain, and that no better pattern does. */
export function selectFindings(tallies: readonly Tally[], thresholds: Thresholds): Finding[] {
  const families = new Map<string | undefined, Set<Witness>>();
  return tallies.flatMap((tally) => {
    const { category, family } = tally.detector;
    const explained = families.get(family) ?? new Set();
    families.set(family, explained);
    return findingsIn(tally, thresholds[category], explained, FALSE_DISCOVERY / tallies.length);
  });
}

function findingsIn(tally: Tally, threshold: Threshold, explained: Set<Witness>, alpha: number): Finding[] {
  const { detector } = tally;
  const { candidates, tests } = candidatesIn(tally, threshold);
  const pValueOf = (candidate: Candidate): number => pValue(tally, candidate, threshold, explained);
  const ranked = candidates.map((candidate) => {
    const rank =
      detector.worth?.(candidate.sign, candidate.sightings.length) ??
      -Math.log(pValueOf(candidate) || Number.MIN_VALUE);
    return { candidate, rank };
  });
  ranked.sort((a, b) => b.rank - a.rank || b.candidate.name.length - a.candidate.name.length);

  const findings: Finding[] = [];
  for (const { candidate } of ranked) {
    if (pValueOf(candidate) > alpha / tests) continue;
    const witnesses = candidate.sightings.map(({ witness }) => witness);
    if (detector.family !== undefined) for (const witness of witnesses) explained.add(witness);
    findings.push({ detector, pattern: patternOf(candidate, threshold), witnesses });
  }
  return findings;
}

/** `tests` counts all that could have been significant, not only what came close. */
function candidatesIn(
  { detector, subjects, shown }: Tally,
  { minTasks }: Threshold,
): { candidates: Candidate[]; tests: number } {
  const totals = new Map<string, number>();
  const frequent: Omit<Candidate, "chance" | "everywhere">[] = [];
  let tests = 0;
  for (const [name, subject] of subjects) {
    for (const [sign, sightings] of subject.signs) {
      totals.set(sign, (totals.get(sign) ?? 0) + sightings.length);
      if (subject.tasks >= minTasks && (name !== "" || sightings.length >= minTasks / 4)) tests += 1;
      if (sightings.length >= minTasks) frequent.push({ name, subject, sign, sightings });
    }
  }
  frequent.sort((a, b) => b.sightings.length - a.sightings.length);
  const candidates = frequent.slice(0, MOST_CANDIDATES).map((each) => ({
    ...each,
    chance: detector.chance?.(each.sign, { tasks: each.subject.tasks, signs: each.subject.signs.size }),
    // Where the sign is what a subject means, each subject has its own, and all of them make the base rate.
    everywhere: detector.leastAgreement === undefined ? (totals.get(each.sign) ?? 0) : shown,
  }));
  return { candidates, tests };
}

function pValue(tally: Tally, candidate: Candidate, threshold: Threshold, explained: ReadonlySet<Witness>): number {
  const { subject, sightings, chance, everywhere } = candidate;
  const { leastAgreement } = tally.detector;
  const rivals = leastAgreement === undefined ? sightings : [...subject.signs.values()].flat();
  if (sightings.length < (leastAgreement ?? 0) * rivals.length) return 1;
  const unexplained = sightings.filter(({ witness }) => !explained.has(witness));
  const counted = corroborated(unexplained, threshold);
  if (counted === undefined) return 1;
  const group = {
    hits: counted.length,
    trials: (chance?.trials ?? subject.tasks) - (sightings.length - counted.length),
  };
  if (chance !== undefined) return pValueAgainstChance(group, chance);
  return pValueAgainstRest(group, { hits: everywhere - rivals.length, trials: tally.tasks - subject.tasks });
}

/** The busiest user has no say in the details either. */
function patternOf({ name, subject, sign, sightings, chance }: Candidate, threshold: Threshold): Pattern {
  const voters = corroborated(sightings, threshold) ?? [];
  const prevailing = (keyOf: (sighting: Sighting) => string | undefined): string | undefined => {
    const [first] = countBy(voters, keyOf);
    return first !== undefined && first[1] >= PREVAILING * voters.length ? first[0] : undefined;
  };
  return {
    subject: name,
    sign,
    tasks: sightings.length,
    outOf: chance?.trials ?? subject.tasks,
    detail: prevailing(({ detail }) => detail),
    screen: prevailing(({ witness }) => witness.screen),
  };
}
