import { groupBy } from "../model/multimap.js";

/**
 * A second name, with no hash, for each key: the first of its candidates that is neither taken nor wanted by another key.
 * Keys that no candidate tells apart are numbered.
 */
export function readableNames(
  candidates: ReadonlyMap<string, readonly string[]>,
  taken: Iterable<string>,
): Map<string, string> {
  const used = new Set(taken);
  const claims = groupBy(candidates.values(), (names) => [...new Set(names)]);
  const chosen = new Map<string, string>();
  for (const [key, names] of [...candidates].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const isFree = (name: string): boolean => !used.has(name) && (claims.get(name)?.length ?? 0) <= 1;
    let name = names.find(isFree);
    for (let number = 1; name === undefined; number++) name = [`${names.at(-1)}_${number}`].find(isFree);
    used.add(name);
    chosen.set(key, name);
  }
  return chosen;
}
