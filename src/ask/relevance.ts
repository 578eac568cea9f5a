import { foldText } from "./folding.js";

/** A cheap stem, which also brings many Portuguese and English words together. */
const STEM_LENGTH = 5;
const SHORTEST_TERM = 3;

export function termsOf(text: string): Set<string> {
  const words = foldText(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).split(/[^\p{L}\p{N}]+/u);
  const stems = words.map((word) => word.replace(/s$/, "").slice(0, STEM_LENGTH));
  return new Set(stems.filter((stem) => stem.length >= SHORTEST_TERM));
}

/** The items that share a term with the request, best first. A term that few items have counts for more. */
export function rankByWords<Item>(words: string, items: readonly Item[], textOf: (item: Item) => string): Item[] {
  const wanted = termsOf(words);
  const shared = items.map((item) => ({ item, terms: [...termsOf(textOf(item))].filter((term) => wanted.has(term)) }));
  const holders = new Map<string, number>();
  for (const term of shared.flatMap(({ terms }) => terms)) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weight = (term: string): number => Math.log(1 + items.length / (holders.get(term) ?? 1));
  return shared
    .filter(({ terms }) => terms.length > 0)
    .map(({ item, terms }) => ({ item, score: terms.reduce((sum, term) => sum + weight(term), 0) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
