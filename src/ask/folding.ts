/** A text without case, accents, repeated spaces or closing punctuation, and the way back to the original. */
export interface Folded {
  text: string;
  /** Where each character of `text` starts in the original, and then where the last one ends. */
  offsets: readonly number[];
}

/** Only the accents of Latin, Greek and Cyrillic letters. In other scripts a mark may be a vowel. */
const ACCENTS = /[\u0300-\u036f]/g;

export function foldText(text: string): string {
  return text
    .normalize("NFD")
    .replace(ACCENTS, "")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/\s+/g, " ");
}

export function foldRequest(original: string): Folded {
  const end = lengthWithoutClosing(original);
  const characters: string[] = [];
  const offsets: number[] = [];
  let offset = 0;
  for (const character of original.slice(0, end)) {
    const folded = foldText(character);
    const isSpare = folded === " " && (characters.at(-1) ?? " ") === " ";
    for (const unit of isSpare ? [] : folded.split("")) {
      characters.push(unit);
      offsets.push(offset);
    }
    offset += character.length;
  }
  return { text: characters.join(""), offsets: [...offsets, end] };
}

export function lengthWithoutClosing(text: string): number {
  let end = text.length;
  while (end > 0 && /[\s.!?]/.test(text.charAt(end - 1))) end--;
  return end;
}
