import { compileExpression } from "../policy/expression.js";
import type { Attempt } from "./attempt.js";
import { unsent } from "./call-error.js";
import { requireSharedFacts } from "./render.js";

export function evaluateExpr(source: string, attempt: Attempt): unknown {
  const expression = compileExpression(source);
  requireSharedFacts(attempt, expression, "expr");
  const evaluation = expression.evaluate(attempt.scope());
  if (!evaluation.known) throw unsent(`Cannot evaluate expr: ${evaluation.reason}`);
  return evaluation.value;
}
