import { isExactNumber } from "../model/decimal.js";

const WORD_PART = /[\p{L}\p{N}\p{M}]/u;
/** Between two word parts these make one value: WP-10, 10.5, 1,000, ana@example.com. */
const JOINER = /[-_.,:/@+'’]/;

/** Whether the user wrote this very value, as a whole. A part of a longer one, or one in another form, is not theirs. */
export function isStatedIn(words: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 && value.every((entry) => isStatedIn(words, entry));
  if (typeof value !== "string" && !isExactNumber(value)) return false;
  const text = words.normalize("NFC");
  const wanted = String(value).normalize("NFC");
  if (!WORD_PART.test(wanted)) return false;
  for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + 1)) {
    const end = start + wanted.length;
    const before = text.charAt(start - 1);
    const dropsSign = /^\d/.test(wanted) && /[-−.]/.test(before);
    const isCut = continues(before, text.charAt(start - 2)) || continues(text.charAt(end), text.charAt(end + 1));
    if (!isCut && !dropsSign) return true;
  }
  return false;
}

function continues(next: string, afterNext: string): boolean {
  return WORD_PART.test(next) || (JOINER.test(next) && WORD_PART.test(afterNext));
}
