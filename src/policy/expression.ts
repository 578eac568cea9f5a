import { compileProgram, type Expression } from "./cel/program.js";
import { Memo } from "./memo.js";

export { ExpressionError } from "./cel/failure.js";
export type { Scope } from "./cel/frame.js";
export type { Evaluation, Expression } from "./cel/program.js";

const compiled = new Memo<Expression>(200_000);

/** Throws `ExpressionError`. */
export function compileExpression(source: string): Expression {
  return compiled.get(source) ?? compiled.remember(source, compileProgram(source, false));
}
