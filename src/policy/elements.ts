import { kindOf } from "./cel/values.js";
import { compileExpression } from "./expression.js";
import type { StepView } from "./view.js";

/** Each element is a call, and an agent may choose the list. */
export const MOST_ELEMENTS = 1000;

export type Elements = { elements: readonly unknown[] } | { problem: string; isPending?: boolean | undefined };

/** The list that a read with `for` is made for. */
export function elementsOf(source: string, { scope, pending }: StepView): Elements {
  const list = compileExpression(source).evaluate(scope, pending);
  if (!list.known) return { problem: `\`for\` cannot be evaluated: ${list.reason}`, isPending: list.pending };
  if (!Array.isArray(list.value)) return { problem: `\`for\` gives ${kindOf(list.value)}, not a list.` };
  if (list.value.length <= MOST_ELEMENTS) return { elements: list.value };
  return { problem: `\`for\` gives ${list.value.length} elements, and its limit is ${MOST_ELEMENTS}.` };
}
