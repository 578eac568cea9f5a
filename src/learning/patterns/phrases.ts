import { plainWords } from "../events/words.js";

const LONGEST_PHRASE = 200;
const MOST_WORDS = 16;
/** Ids, amounts, dates and what redaction left: they differ from one request to the next. */
const VALUES = /\[\w+\]|\S*\d\S*/g;

/** What stays the same whenever a request is made again. */
export function phraseOf(text: string | undefined): string | undefined {
  if (text === undefined || text.length > 4 * LONGEST_PHRASE) return undefined;
  const phrase = plainWords(text.replace(VALUES, " "));
  return phrase === "" || phrase.length > LONGEST_PHRASE ? undefined : phrase;
}

export const SLOT = "{}";

/** The request as a trigger would have to read, with a slot for each value. */
export function wordingOf(text: string | undefined): string | undefined {
  if (text === undefined || phraseOf(text) === undefined || /[{}]/.test(text)) return undefined;
  const folded = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return folded
    .replace(VALUES, SLOT)
    .replace(/\s+/g, " ")
    .replace(/[ .!?]+$/, "")
    .trim();
}

/** Its longer words, alone and in pairs. */
export function termsOf(phrase: string): string[] {
  const words = phrase.split(" ").slice(0, MOST_WORDS);
  const terms = words.flatMap((word, index) => {
    if (word.length < 4) return [];
    const next = words.findIndex((other, at) => at > index && other.length >= 4);
    return next < 0 ? [word] : [word, words.slice(index, next + 1).join(" ")];
  });
  return [...new Set(terms)];
}

const POINTING =
  /\b(?:[dn]?(?:ess[ea]|aquel[ea])s?(?: \p{L}{4,})?|[oa] (?:ultim[oa]|primeir[oa]|anterior|de cima|de baixo)|(?:this|that) (?!is\b|was\b)\p{L}+|the (?:last|first|previous) one)\b/u;

/** "essa permissao", "o ultimo", "that one". */
export function pointingIn(phrase: string | undefined): string | undefined {
  return POINTING.exec(phrase ?? "")?.[0].replace(/^[dn](?=ess|aquel)/, "");
}

export function isQuestion(phrase: string): boolean {
  return /^(?:o que|que e|qual|quais|como|por ?que|pra que|para que|quando|what|whats|how|why|when|which)\b/.test(
    phrase,
  );
}

export function asksWhere(phrase: string): boolean {
  return /^(?:onde|cade|where|nao (?:acho|encontro)|i cant find)\b/.test(phrase);
}

export function isYesOrNo(phrase: string): boolean {
  return /^(?:sim|nao|ok|confirmo|confirmar|pode|isso|cancelar?|yes|no|confirm|cancel)$/.test(phrase);
}

/** A capital that begins no sentence and no acronym is taken for a name. */
export function mayNameSomeone(text: string): boolean {
  return /[^.!?\s]\s+\p{Lu}\p{Ll}|^\p{Lu}\p{Ll}+$/u.test(text.trim());
}
