import type { Period, TaskMemory } from "../events/memory.js";
import { operationsOf } from "../tasks/operations.js";
import { readTaskEvents } from "../tasks/read.js";

/** Every list has the most frequent first, and equal counts in the order in which they first occurred. */
export interface Mining {
  cases: number;
  /** The calls in all cases. */
  events: number;
  /** Every distinct sequence of calls. A task that called nothing has the empty one. */
  variants: { sequence: string[]; count: number }[];
  directlyFollows: { from: string; to: string; count: number }[];
  /** The hundred stretches of consecutive calls that occur in most cases. */
  sequences: { sequence: string[]; cases: number; occurrences: number }[];
}

const MOST_SEQUENCES = 100;

export async function mine(memory: TaskMemory, period: Period, length: number): Promise<Mining> {
  const names = new Map<string, { name: string; code: number }>();
  const variants = new Map<string, Mining["variants"][number]>();
  const totals = { cases: 0, events: 0 };
  for await (const events of readTaskEvents(memory, period)) {
    const calls = operationsOf(events).map(({ capabilityId: name }) => {
      const known = names.get(name) ?? { name, code: names.size };
      names.set(name, known);
      return known;
    });
    const key = calls.map((call) => call.code).join();
    const variant = variants.get(key) ?? { sequence: calls.map((call) => call.name), count: 0 };
    variants.set(key, variant);
    variant.count += 1;
    totals.cases += 1;
    totals.events += calls.length;
  }
  const found = [...variants.values()];
  return {
    ...totals,
    variants: found.toSorted((a, b) => b.count - a.count),
    directlyFollows: stretchesOf(found, 2)
      .map(({ sequence: [from = "", to = ""], occurrences }) => ({ from, to, count: occurrences }))
      .sort((a, b) => b.count - a.count),
    sequences: stretchesOf(found, length)
      .sort((a, b) => b.cases - a.cases || b.occurrences - a.occurrences)
      .slice(0, MOST_SEQUENCES),
  };
}

function stretchesOf(variants: Mining["variants"], length: number): Mining["sequences"] {
  const stretches = new Map<string, Mining["sequences"][number]>();
  for (const variant of variants) {
    const seen = new Set<string>();
    for (let start = 0; start + length <= variant.sequence.length; start += 1) {
      const sequence = variant.sequence.slice(start, start + length);
      // No name holds a NUL.
      const key = sequence.join("\0");
      const stretch = stretches.get(key) ?? { sequence, cases: 0, occurrences: 0 };
      stretches.set(key, stretch);
      stretch.occurrences += variant.count;
      if (!seen.has(key)) stretch.cases += variant.count;
      seen.add(key);
    }
  }
  return [...stretches.values()];
}
