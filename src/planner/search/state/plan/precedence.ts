import { NumberHeap } from "../space/number-heap.js";

/** The sets of ancestors are quadratic in this. A longer plan keeps its implied edges. */
const MAX_STEPS_TO_REDUCE = 4096;

/** For each step, the steps that must end before it starts. */
export type Precedence = readonly Set<number>[];

export function ancestorsOf(precedence: Precedence, step: number): Set<number> {
  const ancestors = new Set(precedence[step]);
  for (const ancestor of ancestors) for (const earlier of precedence[ancestor] ?? []) ancestors.add(earlier);
  return ancestors;
}

/** Each step after all that it follows, and otherwise by number. */
export function topologicalOrder(precedence: Precedence): number[] {
  const waiting = precedence.map((earlier) => earlier.size);
  const later = precedence.map((): number[] => []);
  const ready = new NumberHeap();
  precedence.forEach((earlier, step) => {
    for (const other of earlier) later[other]?.push(step);
    if (earlier.size === 0) ready.push(step, step, 0);
  });
  const order: number[] = [];
  while (ready.size > 0) {
    const step = ready.pop();
    order.push(step);
    for (const next of later[step] ?? []) if (--(waiting[next] as number) === 0) ready.push(next, next, 0);
  }
  return order;
}

/** Leaves out each edge that the others imply. Every step must follow only steps with lower numbers. */
export function transitiveReduction(precedence: readonly (readonly number[])[]): readonly (readonly number[])[] {
  if (precedence.length > MAX_STEPS_TO_REDUCE) return precedence;
  const ancestors: bigint[] = [];
  return precedence.map((earlier) => {
    let reached = 0n;
    const direct: number[] = [];
    for (const other of earlier.toSorted((a, b) => b - a)) {
      const bit = 1n << BigInt(other);
      if (reached & bit) continue;
      direct.push(other);
      reached |= bit | (ancestors[other] as bigint);
    }
    ancestors.push(reached);
    return direct;
  });
}
