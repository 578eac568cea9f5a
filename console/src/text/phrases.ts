import { language } from "../app/preferences.js";

type Wording = (...values: never[]) => string;
type Pair = readonly [en: string, ptBR: string] | readonly [en: Wording, ptBR: Wording];

export type Phrases<Pairs extends Record<string, Pair>> = { readonly [Name in keyof Pairs]: Pairs[Name][number] };

/** A component's words, in English and Brazilian Portuguese. Each reads in the language of the moment. */
export function phrases<Pairs extends Record<string, Pair>>(pairs: Pairs): Phrases<Pairs> {
  const words = Object.create(null);
  for (const [name, [en, ptBR]] of Object.entries(pairs)) {
    Object.defineProperty(words, name, { get: () => (language.get() === "en" ? en : ptBR) });
  }
  return words;
}
