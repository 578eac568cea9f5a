import { invalidOption } from "../../operations/identity.js";
import { type Instant, instantOf, midnight, monthNamed } from "./time.js";
import { visibleText } from "./words.js";

/** Nothing if the text does not fit the format, or names a time that does not exist. */
export type TimeReader = (text: string) => Instant | undefined;

const TOKEN = /'(?:[^']|'')+'|''|([A-Za-z])\1*|./gsu;
const OFFSET = "(?<zone>(?:Z|UTC|GMT)|(?:UTC|GMT)?(?<sign>[+-])(?<zoneHours>\\d\\d?)(?::?(?<zoneMinutes>\\d\\d))?)";
const DIGITS = /^(?:y{1,4}|u{1,4}|[MLdHhms]{1,2}|S{1,9})$/;
const FIELDS: Readonly<Record<string, string>> = {
  ...{ y: "year", u: "year", M: "month", L: "month", d: "day", E: "weekday" },
  ...{ H: "hours", h: "hours", m: "minutes", s: "seconds", S: "fraction", a: "half" },
  ...{ X: "zone", x: "zone", Z: "zone", z: "zone", O: "zone" },
};
const LETTERS = "Use yyyy, MM or MMM, dd, EEE, HH, hh with a, mm, ss, SSS and XXX, and quote other letters: 'T'";

function badFormat(format: string, problem: string): Error {
  return invalidOption("timeFormat", `(--time-format) cannot be ${JSON.stringify(format)}: ${problem}`);
}

/** A number may lack its leading zero, unless it touches another and only widths tell them apart. */
function digitsOf(token: string, field: string, isPacked: boolean): string {
  if (field === "year") return token.length === 2 ? "\\d\\d" : "\\d{4}";
  if (field === "fraction") return isPacked ? `\\d{${token.length}}` : "\\d{1,9}";
  return isPacked && token.length === 2 ? "\\d\\d" : "\\d\\d?";
}

function patternOf(token: string, field: string, isPacked: boolean): string | undefined {
  if (DIGITS.test(token)) return `(?<${field}>${digitsOf(token, field, isPacked)})`;
  if (field === "month") return "(?<monthName>\\p{L}{3,})\\.?";
  if (field === "weekday") return "\\p{L}[\\p{L}-]*\\.?";
  if (field === "half") return "(?<half>[ap])\\.? ?m\\.?";
  return field === "zone" ? OFFSET : undefined;
}

function literalOf(token: string): string {
  const text = token === "''" ? "'" : token.replace(/^'(.*)'$/s, "$1").replaceAll("''", "'");
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** What would make a format read every time wrongly, or none. */
function gapIn(fields: ReadonlyMap<string, string>): string | undefined {
  const missing = ["year", "month", "day"].find((field) => !fields.has(field));
  if (missing !== undefined) return `it has no ${missing}. Write the date with yyyy, MM and dd`;
  if (fields.get("hours")?.startsWith("h") && !fields.has("half")) return "h needs a for AM or PM; H is 0 to 23";
  const clock = ["hours", "minutes", "seconds", "fraction"];
  const gap = clock.findIndex((field, index) => !fields.has(field) && fields.has(clock[index + 1] ?? ""));
  return gap < 0 ? undefined : `it has ${clock[gap + 1]} but no ${clock[gap]}`;
}

/**
 * A reader for a pattern in the letters of Unicode and Java, such as `dd-MM-yyyy:HH.mm`. It throws for a bad pattern.
 * It is no date library's, since those stop at the millisecond.
 */
export function timeReaderFor(format: string): TimeReader {
  const tokens = visibleText(format).match(TOKEN) ?? [];
  const fields = new Map<string, string>();
  const parts = tokens.map((token, index) => {
    if (token === "'") throw badFormat(format, "a quote never closes");
    if (token === "%") throw badFormat(format, `% is not used here. ${LETTERS}`);
    if (!/^[A-Za-z]/.test(token)) return literalOf(token);
    const field = FIELDS[token.charAt(0)] ?? "";
    const isPacked = DIGITS.test(tokens[index - 1] ?? "") || DIGITS.test(tokens[index + 1] ?? "");
    const pattern = patternOf(token, field, isPacked);
    if (pattern === undefined) throw badFormat(format, `${token} means nothing here. ${LETTERS}`);
    if (fields.has(field)) throw badFormat(format, `it has the ${field} twice. M is the month and m the minute`);
    fields.set(field, token);
    return pattern;
  });
  const gap = gapIn(fields);
  if (gap !== undefined) throw badFormat(format, gap);

  const whole = new RegExp(`^${parts.join("")}$`, "iu");
  return (text) => {
    const found = whole.exec(visibleText(text))?.groups;
    if (found === undefined) return undefined;
    const month = found.month === undefined ? monthNamed(found.monthName) : Number(found.month);
    return instantOf(midnight(found.year, month, Number(found.day)), found);
  };
}
