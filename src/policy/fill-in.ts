import type { Expression, Scope } from "./expression.js";
import { compileTemplate, renderText } from "./template.js";

/** Stands in a denial's summary for a part whose facts were never read. */
export const NOT_KNOWN = "[not known]";

/** A template as text for a person. A part that cannot be filled in becomes `unknown`, or else stays as it was written. */
export function fillIn(
  template: string,
  scope: Scope,
  standIn?: (part: Expression) => string | undefined,
  unknown?: string,
): string {
  const texts = compileTemplate(template).parts.map((part) => {
    if ("text" in part) return part.text;
    const placeholder = `\${${part.expression.source}}`;
    const rendered = renderText(placeholder, scope);
    return standIn?.(part.expression) ?? (rendered.known ? rendered.value : (unknown ?? placeholder));
  });
  return texts.join("");
}
