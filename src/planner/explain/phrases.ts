import type { Language } from "../../model/planning.js";
import { ENGLISH } from "./english.js";
import { PORTUGUESE } from "./portuguese.js";

/** Every sentence that the planner says. None takes the value of a fact. */
export type Phrases = typeof ENGLISH;

export function phrasesIn(language: Language = "en"): Phrases {
  return language === "pt-BR" ? PORTUGUESE : ENGLISH;
}

/** The first few, so that a large catalog does not bury the reader. */
export function abridged(say: Phrases, lines: Iterable<string>, limit: number): string[] {
  const distinct = [...new Set(lines)];
  return distinct.length <= limit ? distinct : [...distinct.slice(0, limit), say.andMore(distinct.length - limit)];
}

export function listOf(say: Phrases, names: Iterable<string>): string {
  return abridged(say, names, 6).join(", ");
}
