import { visibleText } from "./words.js";

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** The whole part may be grouped with one kind of separator, by threes or as in India: 12,34,567. */
function spelling(mark: string, separators: string): RegExp {
  const groups = [...separators].map(
    (by) => `[1-9]\\d{0,2}(?:[${by}]\\d{3})+|[1-9]\\d?(?:[${by}]\\d\\d)+[${by}]\\d{3}`,
  );
  return new RegExp(`^\\+?(\\d+|${groups.join("|")}|(?=[${mark}]))(?:[${mark}](\\d+))?(e[+-]?\\d+)?$`, "i");
}

const SPELLINGS = { point: spelling(".", ", '’"), comma: spelling(",", ". '’") };
const EITHER_WAY = /^\+?[1-9]\d{0,2}[.,]\d{3}$/;

function readWith(mark: DecimalMark, text: string): number | undefined {
  if (mark === "point" && /^\d+(?:\.\d+)?$/.test(text)) return Number(text);
  const [, whole, fraction = "0", exponent = ""] = SPELLINGS[mark].exec(text) ?? [];
  return whole === undefined ? undefined : Number(`${whole.replace(/\D/g, "")}.${fraction}${exponent}`);
}

function tidy(given: string): string {
  return /^[\d.,]*$/.test(given) ? given : visibleText(given).normalize("NFKC");
}

/** `4.500` and `4,500` are either four and a half or four thousand five hundred. */
export function isEitherWay(given: string): boolean {
  return EITHER_WAY.test(tidy(given));
}

/** A number of zero or more as a spreadsheet writes it, in any convention. One that reads either way needs `mark`. */
export function readNumber(given: string, mark?: DecimalMark): number | undefined {
  const text = tidy(given);
  if (EITHER_WAY.test(text)) return mark ? readWith(mark, text) : undefined;
  return readWith("point", text) ?? readWith("comma", text);
}

/** The decimal mark that this number proves, as `12,5` and `1.200.000` prove a comma. */
export function markShownBy(given: string): DecimalMark | undefined {
  const text = tidy(given);
  const isPoint = SPELLINGS.point.test(text);
  if (isPoint === SPELLINGS.comma.test(text)) return undefined;
  return isPoint ? "point" : "comma";
}
