/** A catalog as its JSON file has it, in the fields that the public data uses. */
export interface PlainCatalog {
  pools?: { id: string; capacity: number; kind: string }[];
  capabilities: {
    id: string;
    requires: string[];
    provides: string[];
    latencyMs: number;
    cost?: number;
    uses?: Record<string, number>;
  }[];
  goals: { achieve: string[]; given?: string[] }[];
}

interface TimedPlan {
  steps: readonly { capabilityId: string; startMs: number }[];
  estimate: { latencyMs: number };
}

/** What is wrong with a plan's start times, judged from the catalog file alone. Undefined if nothing is. */
export function scheduleFault(catalog: PlainCatalog, plan: TimedPlan): string | undefined {
  const byId = new Map(catalog.capabilities.map((capability) => [capability.id, capability]));
  const steps = plan.steps.flatMap(({ capabilityId, startMs }) => {
    const capability = byId.get(capabilityId);
    return capability ? { ...capability, start: startMs, end: startMs + capability.latencyMs } : [];
  });
  const { achieve = [], given = [] } = catalog.goals[0] ?? {};
  const holds = (fact: string, time: number): boolean =>
    given.includes(fact) || steps.some(({ provides, end }) => end <= time && provides.includes(fact));
  if (!achieve.every((fact) => holds(fact, plan.estimate.latencyMs))) return "the goal is not met in time";
  for (const { id, requires, start, end } of steps) {
    if (end > plan.estimate.latencyMs) return `${id} ends after the plan`;
    if (!requires.every((fact) => holds(fact, start))) return `${id} starts before its facts hold`;
    for (const pool of catalog.pools ?? []) {
      const users = steps.filter((other) => pool.kind === "budget" || (other.start <= start && start < other.end));
      const used = users.reduce((sum, { uses }) => sum + (uses?.[pool.id] ?? 0), 0);
      if (used > pool.capacity) return `${pool.id} is exceeded at ${start}`;
    }
  }
  return undefined;
}
