import { groupBy } from "../../model/multimap.js";

/** Some of a plan's or a run's steps. */
export interface Sequence {
  /** All of them, each after those that it depends on. */
  steps: readonly { id: string; capabilityId: string; dependsOn: readonly string[] }[];
  /** The ids of those that are meant, in order. */
  listed: readonly string[];
}

export function capabilitiesOf({ steps, listed }: Sequence): string[] {
  const byId = new Map(steps.map(({ id, capabilityId }) => [id, capabilityId]));
  return listed.map((id) => byId.get(id) ?? id);
}

/** Whether `expected` names those very steps, none before one that it must follow. The others may run at once. */
export function isOrderOf(sequence: Sequence, expected: readonly string[]): boolean {
  if (expected.length !== sequence.listed.length) return false;
  const free = groupBy([...expected.keys()].reverse(), (position) => [expected[position] as string]);
  const positions = new Map<string, number>();
  for (const [index, capabilityId] of capabilitiesOf(sequence).entries()) {
    const position = free.get(capabilityId)?.pop();
    if (position === undefined) return false;
    positions.set(sequence.listed[index] as string, position);
  }
  /** For each step, the last position that it or anything before it takes. */
  const reached = new Map<string, number>();
  return sequence.steps.every(({ id, dependsOn }) => {
    const earliest = dependsOn.reduce((last, earlier) => Math.max(last, reached.get(earlier) ?? -1), -1);
    const own = positions.get(id) ?? earliest;
    reached.set(id, own);
    return own >= earliest;
  });
}
