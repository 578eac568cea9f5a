interface Dependent {
  id: string;
  dependsOn: readonly string[];
}

/** Leaves out each dependency that a longer way already implies. The order stays the same, with far fewer lines. */
export function directDependencies(steps: readonly Dependent[]): { from: string; to: string }[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const known = new Map<string, Set<string>>();
  function ancestorsOf(id: string): Set<string> {
    const found = known.get(id);
    if (found !== undefined) return found;
    const ancestors = new Set<string>();
    known.set(id, ancestors);
    for (const parent of byId.get(id)?.dependsOn ?? []) {
      ancestors.add(parent);
      for (const ancestor of ancestorsOf(parent)) ancestors.add(ancestor);
    }
    return ancestors;
  }
  return steps.flatMap(({ id, dependsOn }) => {
    const parents = [...new Set(dependsOn)].filter((parent) => byId.has(parent));
    return parents
      .filter((parent) => !parents.some((other) => ancestorsOf(other).has(parent)))
      .map((from) => ({ from, to: id }));
  });
}
