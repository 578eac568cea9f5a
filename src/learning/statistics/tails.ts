const logFactorials = [0];

function logFactorial(n: number): number {
  while (logFactorials.length <= n) logFactorials.push((logFactorials.at(-1) ?? 0) + Math.log(logFactorials.length));
  return logFactorials[n] ?? 0;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

function upperTail(from: number, to: number, logMass: (k: number) => number): number {
  let sum = 0;
  for (let k = from; k <= to; k++) {
    const mass = Math.exp(logMass(k));
    sum += mass;
    if (mass < sum * Number.EPSILON) break;
  }
  return Math.min(1, sum);
}

/** The chance of at least `hits` in `trials`, each with chance `rate`. */
export function binomialTail(hits: number, trials: number, rate: number): number {
  if (hits <= 0 || rate >= 1) return 1;
  if (rate <= 0) return 0;
  const logMass = (k: number): number => logChoose(trials, k) + k * Math.log(rate) + (trials - k) * Math.log1p(-rate);
  return upperTail(hits, trials, logMass);
}

export interface Proportion {
  hits: number;
  trials: number;
}

/** Fisher's exact test, one-sided: the chance that `group` is this far above `rest` if both have one rate. */
export function fisherTail(group: Proportion, rest: Proportion): number {
  const hits = group.hits + rest.hits;
  const misses = group.trials + rest.trials - hits;
  const logAll = logChoose(hits + misses, group.trials);
  const logMass = (k: number): number => logChoose(hits, k) + logChoose(misses, group.trials - k) - logAll;
  return upperTail(group.hits, Math.min(hits, group.trials), logMass);
}
