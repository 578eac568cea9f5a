const NOT_ASCII = /[\u0080-\uffff]/;

/** Lower case, without accents or punctuation, and one space between words: "Não, é isso!" is "nao e isso". */
export function plainWords(text: string): string {
  const lower = text.toLowerCase();
  if (!NOT_ASCII.test(lower)) {
    return lower
      .replaceAll("'", "")
      .replace(/[^a-z0-9]+/g, " ")
      .trim();
  }
  return lower
    .normalize("NFD")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}
