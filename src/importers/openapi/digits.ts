import { type DigitsReader, isChoice, isTextChoice } from "../../catalog/reading/digits.js";
import { isJsonNumber } from "../../model/decimal.js";

const BOUND = /^(exclusive)?(min|max)|^multipleOf$/i;
const HOLDS_VALUES: ReadonlySet<unknown> = new Set(["enum", "const", "default", "links"]);

/** Outside a schema's bounds and values, a description has no numbers: `1.10` is a version, and `007` a name. */
export const descriptionDigits: DigitsReader = (digits, path, holders) => {
  if (BOUND.test(String(path.at(-1)))) return digits.rounded;
  if (path.includes("variables") && path.includes("servers")) return digits.text;
  if (isChoice(path)) return isTextChoice(digits, path, holders) ? digits.text : digits.exact;
  return isJsonNumber(digits.text) && path.some((key) => HOLDS_VALUES.has(key)) ? digits.exact : digits.text;
};
