/** The candidate that `name` is most likely a slip for, if any is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.min(4, Math.max(1, Math.floor(wanted.length / 3))) + 1;
  let related: string | undefined;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    const distance = editDistance(wanted, other, bestDistance);
    if (distance < bestDistance) {
      best = candidate;
      bestDistance = distance;
    }
    if (related === undefined && sharesStem(wanted, other)) related = candidate;
  }
  return best ?? related;
}

/** Closer than `nearest` asks: one letter, or letter case and separators. */
export function isSlipFor(name: string, meant: string): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  return editDistance(plain(name), plain(meant), 2) < 2;
}

/** `timeout` for `timeoutMs`, `retries` for `retry`. */
function sharesStem(a: string, b: string): boolean {
  const stem = Math.max(4, Math.min(a.length, b.length) - 1);
  return a.length >= stem && b.startsWith(a.slice(0, stem));
}

/** Insertions, deletions, substitutions and swaps of neighbours. It stops counting at `limit`. */
function editDistance(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) >= limit || a.length > 200) return limit;
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const substitute = (previous[j - 1] ?? limit) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const swap = swapped ? (older[j - 2] ?? limit) + 1 : limit;
      row.push(Math.min(substitute, swap, (previous[j] ?? limit) + 1, (row[j - 1] ?? limit) + 1));
    }
    if (Math.min(...row) >= limit) return limit;
    older = previous;
    previous = row;
  }
  return previous[b.length] ?? limit;
}

const MAX_LISTED = 12;

/** The hint for a name that is not among `known`. */
export function suggestion(name: string, known: readonly string[]): string {
  const match = nearest(name, known);
  if (match !== undefined) return `Did you mean "${match}"?`;
  if (known.length === 0) return "None is declared.";
  const more = known.length > MAX_LISTED ? ` and ${known.length - MAX_LISTED} more` : "";
  return `Known: ${known.slice(0, MAX_LISTED).join(", ")}${more}.`;
}
