/** Controls, line separators, and invisible characters that reorder or hide text. Joiners belong to some scripts. */
const UNSAFE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function unicodeEscape(characters: string): string {
  return characters.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => NAMED_ESCAPES[character] ?? unicodeEscape(character));
}
