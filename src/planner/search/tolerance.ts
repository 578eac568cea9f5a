/** How far a sum of floats may stray from `value` and still count as equal to it. */
export function toleranceAt(value: number): number {
  return Number.isFinite(value) ? 1e-12 + Math.abs(value) * 1e-10 : 0;
}

/** The largest number that still counts as at most `value`. */
export function atMost(value: number): number {
  return value + toleranceAt(value);
}

/** The largest number that counts as less than `value`, where all values are multiples of `grain` (0 if unknown). */
export function below(value: number, grain = 0): number {
  return Math.min(value - toleranceAt(value), grain > 0 ? atMost(value - grain) : Infinity);
}

const MILLIONTHS = 1e6;

/** The greatest common divisor of numbers with up to six decimals, or 0 if any has more. */
export function grainOf(values: readonly number[]): number {
  let grain = 0;
  for (const value of values) {
    let rest = Math.round(value * MILLIONTHS);
    if (!Number.isSafeInteger(rest) || rest / MILLIONTHS !== value) return 0;
    while (rest > 0) {
      const remainder = grain % rest;
      grain = rest;
      rest = remainder;
    }
  }
  return grain / MILLIONTHS;
}
