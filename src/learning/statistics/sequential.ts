/** How often something happened in each arm, while the treated arm got `share` of the tasks. */
export interface Incidents {
  share: number;
  treated: number;
  control: number;
}

const RISK_RATIOS = [1.5, 2, 4, 8, 32];

/**
 * An e-value against "the treated arm is no more prone to these incidents than the control".
 *
 * If that is so, an incident falls in the treated arm with a chance of at most its share, whatever
 * the base rate is and however it drifts. The likelihood ratio of a higher risk, averaged over
 * several, is then a supermartingale, and by Ville's inequality it ever reaches 1/α with a chance of
 * at most α. So it may be looked at after every task.
 */
export function evidenceOfMore(stages: readonly Incidents[]): number {
  const ratios = RISK_RATIOS.map((ratio) => {
    let logRatio = 0;
    for (const { share, treated, control } of stages) {
      logRatio += treated * Math.log(ratio) - (treated + control) * Math.log(ratio * share + 1 - share);
    }
    return Math.exp(logRatio);
  });
  return Math.min(Number.MAX_VALUE, ratios.reduce((sum, ratio) => sum + ratio, 0) / ratios.length);
}

/** The same test with the arms exchanged. */
export function evidenceOfFewer(stages: readonly Incidents[]): number {
  return evidenceOfMore(
    stages.map(({ share, treated, control }) => ({ share: 1 - share, treated: control, control: treated })),
  );
}
