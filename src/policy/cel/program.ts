import { compileCel } from "./compiler.js";
import { Unknown } from "./failure.js";
import { type Evaluator, Frame, type Scope, TooCostly } from "./frame.js";
import { toPlain } from "./values.js";
import { Reads } from "./variables.js";

export type Evaluation =
  | { known: true; value: unknown }
  | {
      known: false;
      /** It quotes no value. */
      reason: string;
      /** Only a missing fact, field or env name stood in the way. */
      absent?: boolean;
      /** It turns on a fact that is still to come. */
      pending?: boolean;
    };

export interface Expression {
  source: string;
  facts: readonly string[];
  totals: readonly string[];
  variables: ReadonlySet<string>;
  /** Never throws. The value may share structure with the scope. `pending` names facts still to come. */
  evaluate(scope: Scope, pending?: ReadonlySet<string>): Evaluation;
}

export function compileProgram(source: string, allowsEnv: boolean): Expression & { envNames: readonly string[] } {
  const reads = new Reads(allowsEnv);
  const evaluator = compileCel(source, reads);
  return {
    source,
    facts: [...reads.facts],
    totals: [...reads.totals],
    envNames: [...reads.envNames],
    variables: reads.variables,
    evaluate: (scope, pending) => run(evaluator, new Frame(scope, pending)),
  };
}

function run(evaluator: Evaluator, frame: Frame): Evaluation {
  try {
    return { known: true, value: toPlain(evaluator(frame), frame) };
  } catch (thrown) {
    if (thrown instanceof TooCostly) return { known: false, reason: thrown.message };
    if (!(thrown instanceof Unknown)) return { known: false, reason: "a value could not be read" };
    if (thrown.cause === "error") return { known: false, reason: thrown.reason };
    return { known: false, reason: thrown.reason, [thrown.cause]: true };
  }
}
