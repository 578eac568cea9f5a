import { isJsonNumber } from "../../model/decimal.js";
import type { Key } from "../place.js";
import { type DigitsReader, isChoice, isTextChoice } from "./digits.js";

export interface Rewritten {
  severity: "error" | "warning";
  path: readonly Key[];
  message: string;
  hint: string;
}

/** Places in a catalog, as paths joined by `/`. */
const HANDLER = String.raw`^capabilities/\d+/(?:run|dryRun|batch/run)`;
const SENT_AS_TEXT = new RegExp(
  String.raw`${HANDLER}/(?:command/|\w+/(?:query|headers|cookies|env|command)/)|^(?:services|tenants|models)/\d+/(?:headers|env)/|^versions/|/agentVersions/[^/]*$|^\w+/\d+/(?:reviews/\d+/)?version$`,
);
const SENT_AS_DATA = new RegExp(String.raw`${HANDLER}/\w+/(?:body|arguments|params)(?:/|$)`);
const EXPRESSION = new RegExp(String.raw`${HANDLER}/expr$|^\w+/\d+/(?:each/)?(?:with|extract|context)/`);

/** A catalog's digits are sent as they were written, or are reported. */
export function catalogDigits(report: (found: Rewritten) => void): DigitsReader {
  return (digits, path, holders) => {
    const { text, rounded, isLong } = digits;
    const place = path.join("/");
    const complain = (severity: Rewritten["severity"], hint: string): number => {
      report({ severity, path: [...path], message: `${text} would be read as ${rounded}.`, hint });
      return rounded;
    };
    if (SENT_AS_TEXT.test(place)) return text;
    if (SENT_AS_DATA.test(place)) {
      if (isJsonNumber(text)) return numberTemplate(text);
      return complain("error", `Write "${text}" in quotes if it is text, or ${digits.exact} if it is a number.`);
    }
    if (EXPRESSION.test(place)) {
      if (isLong) return String(digits.exact);
      const hint = `Write "'${text}'" if it is text, or ${rounded} if it is a number.`;
      return complain(isJsonNumber(text) ? "warning" : "error", hint);
    }
    if (!isChoice(path)) return rounded;
    if (isTextChoice(digits, path, holders)) return text;
    return isLong ? complain("error", "A schema cannot hold so long a number. Test for it in a guard.") : rounded;
  };
}

/** A catalog is stored as plain JSON, so a template carries the digits that a double would change. */
export function numberTemplate(digits: string): string {
  return `\${decimal("${digits}")}`;
}
