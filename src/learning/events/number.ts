const PLAIN = /^\+?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const COMMA_GROUPS = /^\d{1,3}(,\d{3})+(\.\d+)?$/;
const DECIMAL_COMMA = /^(\d+|\d{1,3}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i;
const EITHER_WAY = /^[1-9]\d{0,2},\d{3}$/;

/** A number of zero or more as a spreadsheet writes it, in either convention. Nothing for `1,250`, which could be both. */
export function readNumber(given: string): number | undefined {
  const text = given.normalize("NFKC").replace(/(?<=\d) (?=\d{3})/g, "");
  if (PLAIN.test(text)) return Number(text);
  if (EITHER_WAY.test(text)) return undefined;
  if (DECIMAL_COMMA.test(text)) return Number(text.replaceAll(".", "").replace(",", "."));
  return COMMA_GROUPS.test(text) ? Number(text.replaceAll(",", "")) : undefined;
}
