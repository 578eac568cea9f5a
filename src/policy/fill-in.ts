import type { Expression, Scope } from "./expression.js";
import { compileTemplate, renderText } from "./template.js";

/** A template as text for a person. A part that cannot be filled in stays as it was written. */
export function fillIn(template: string, scope: Scope, standIn?: (part: Expression) => string | undefined): string {
  const texts = compileTemplate(template).parts.map((part) => {
    if ("text" in part) return part.text;
    const placeholder = `\${${part.expression.source}}`;
    const rendered = renderText(placeholder, scope);
    return standIn?.(part.expression) ?? (rendered.known ? rendered.value : placeholder);
  });
  return texts.join("");
}
