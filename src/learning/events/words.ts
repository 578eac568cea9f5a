const NOT_ASCII = /[\u0080-\uffff]/;
const LATIN_1 = /[\xc0-\xff]/g;
/** Each of those without its accent. Most text that is not ASCII needs no more, and normalising it all is slow. */
const BARE = Array.from({ length: 0x100 }, (_, code) => String.fromCharCode(code).normalize("NFD").charAt(0));

/** Lower case, without accents or punctuation, and one space between words: "Não, é isso!" is "nao e isso". */
export function plainWords(text: string): string {
  const lower = text.toLowerCase().replace(LATIN_1, (letter) => BARE[letter.charCodeAt(0)] ?? letter);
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

/** Whole letters of the commonest scripts, with single plain spaces between words, need no cleaning. */
const MAYBE_ODD =
  /[^ -~\xa1-\xac\xae-\u02ff\u0391-\u0481\u05d0-\u05ea\u0621-\u064a\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3]|^ | $| {2}/;
/** The soft hyphen, the spaces with no width, the byte-order mark and the marks of direction. */
const INVISIBLE = /[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]/g;
/** In Persian, in the scripts of India and in emoji a joiner changes what is written, so there it stays. */
const IDLE_JOINERS =
  /(^|[\s\p{P}\p{ASCII}\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}])[\u200c\u200d]+/gu;

/** The text as a reader sees it, so that two which look the same are the same. */
export function visibleText(text: string): string {
  if (!MAYBE_ODD.test(text)) return text;
  const shown = text.replace(INVISIBLE, "").normalize().replace(IDLE_JOINERS, "$1").normalize();
  return shown.replace(/[\s\u0085]+/g, " ").trim();
}

export function isBlank(text: string): boolean {
  const first = text.charAt(0);
  return !(first > " " && first <= "~") && visibleText(text) === "";
}
