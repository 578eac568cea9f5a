import type { PlainCatalog } from "../../test/search/support/schedule-fault.js";

type Capability = PlainCatalog["capabilities"][number];

interface Step {
  cost: number;
  needs: number[];
  provides: number[];
}

/**
 * Least cost as a MILP in CPLEX LP format, over the capabilities that can be reached. `x` uses a capability and `h` says
 * that a fact holds. Only where a capability could feed its own needs is there more, as in the first-achiever model of
 * Imai and Fukunaga (JAIR 54, 2015): `y` makes it the supplier, and the levels `s` and `t` rule the cycle out.
 */
export function leastCostMilp(catalog: PlainCatalog): string {
  const { achieve = [], given = [] } = catalog.goals[0] ?? {};
  const capabilities = reachableFrom(given, catalog.capabilities);
  const wanted = new Set([...achieve, ...capabilities.flatMap(({ requires }) => requires)]);
  for (const fact of given) wanted.delete(fact);
  const facts = new Map([...wanted].map((fact, index) => [fact, index]));
  const numbered = (names: readonly string[]): number[] => names.flatMap((name) => facts.get(name) ?? []);
  const steps = capabilities.map(({ cost = 0, requires, provides }) => ({
    cost,
    needs: numbered(requires),
    provides: numbered(provides),
  }));
  const leadsTo = consequences(steps, facts.size);

  const levels = steps.length;
  const suppliers = [...wanted].map((): string[] => []);
  const rows = numbered(achieve).map((fact) => `h${fact} = 1`);
  for (const [step, { needs, provides }] of steps.entries()) {
    const cyclic = provides.filter((fact) => needs.some((need) => leadsTo[fact]?.has(need)));
    for (const need of needs) {
      rows.push(`x${step} - h${need} <= 0`);
      if (cyclic.some((fact) => leadsTo[fact]?.has(need))) rows.push(`t${need} - s${step} <= 0`);
    }
    for (const fact of provides) suppliers[fact]?.push(cyclic.includes(fact) ? `y${step}_${fact}` : `x${step}`);
    for (const fact of cyclic) {
      const supplies = `y${step}_${fact}`;
      rows.push(`${supplies} - x${step} <= 0`, `s${step} - t${fact} + ${levels + 1} ${supplies} <= ${levels}`);
    }
  }
  for (const [fact, options] of suppliers.entries()) rows.push(`${[`h${fact}`, ...options].join(" - ")} <= 0`);

  return [
    "Minimize",
    `cost: ${steps.map(({ cost }, step) => `${cost} x${step}`).join(" + ")}`,
    "Subject To",
    ...rows,
    "Bounds",
    ...[...facts.values()].flatMap((fact) => [`t${fact} <= ${levels}`, `h${fact} <= 1`]),
    "Binary",
    ...new Set([...steps.map((_, step) => `x${step}`), ...suppliers.flat()]),
    "End",
  ].join("\n");
}

/** For each fact: itself, and every fact that it could help to produce. */
function consequences(steps: readonly Step[], factCount: number): Set<number>[] {
  const next = Array.from({ length: factCount }, (_, fact) => [
    ...new Set(steps.filter(({ needs }) => needs.includes(fact)).flatMap(({ provides }) => provides)),
  ]);
  return next.map((_, fact) => {
    const reached = new Set([fact]);
    for (const one of reached) for (const other of next[one] ?? []) reached.add(other);
    return reached;
  });
}

function reachableFrom(given: readonly string[], capabilities: readonly Capability[]): Capability[] {
  const holds = new Set(given);
  const reachable = new Set<Capability>();
  for (let known = -1; known < reachable.size; ) {
    known = reachable.size;
    for (const capability of capabilities) {
      if (reachable.has(capability) || !capability.requires.every((fact) => holds.has(fact))) continue;
      reachable.add(capability);
      for (const fact of capability.provides) holds.add(fact);
    }
  }
  return [...reachable];
}
