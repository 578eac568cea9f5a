export const Z_95 = 1.96;
export const Z_99 = 2.576;

/** Wilson's score interval for a proportion. The counts may be fractional, as decayed ones are. */
export function wilsonInterval(hits: number, trials: number, z = Z_95): { low: number; high: number } {
  if (trials <= 0) return { low: 0, high: 1 };
  const misses = Math.max(0, trials - hits);
  const centre = (hits + (z * z) / 2) / (trials + z * z);
  const reach = (z / (trials + z * z)) * Math.sqrt((hits * misses) / trials + (z * z) / 4);
  return { low: hits <= 0 ? 0 : centre - reach, high: misses === 0 ? 1 : centre + reach };
}
