/** Called for each piece of work on a whole catalog. It throws once the planning budget has ended. */
export type Pace = () => void;

export const UNHURRIED: Pace = () => undefined;

/** So a small catalog is always read to its end, whatever the budget. */
const CALLS_PER_CLOCK_READING = 1024;

class OutOfTime extends Error {}

/** Undefined if time runs out. */
export function paced<Result>(hasTime: () => boolean, work: (pace: Pace) => Result): Result | undefined {
  let calls = 0;
  try {
    return work(() => {
      if (++calls % CALLS_PER_CLOCK_READING === 0 && !hasTime()) throw new OutOfTime();
    });
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}
