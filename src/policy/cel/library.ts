import { createRequire } from "node:module";
import { join } from "node:path";
import type { CelEnv, CelInput, CelResult } from "@bufbuild/cel";
import { Unknown } from "./failure.js";

type Cel = typeof import("@bufbuild/cel");
type Program = (bindings: Record<string, CelInput>) => CelResult;

export type Ast = NonNullable<ReturnType<Cel["parse"]>["expr"]>;
export type AstOf<Case> = Extract<Ast["exprKind"], { case: Case }>["value"];

const require = createRequire(import.meta.url);
const programs = new Map<string, Program>();
let parser: Pick<Cel, "parse"> | undefined;
let loaded: Cel | undefined;
let environment: CelEnv | undefined;

/**
 * The parser's file is loaded alone: the package's entry brings all of Protocol Buffers, which takes longer than planning
 * does. The package does not export that file, so its version is pinned.
 */
export function parseSource(source: string): Ast {
  parser ??= require(join(require.resolve("@bufbuild/cel"), "../parse.js")) as Pick<Cel, "parse">;
  return parser.parse(source).expr as Ast;
}

function cel(): Cel {
  loaded ??= require("@bufbuild/cel") as Cel;
  return loaded;
}

/** Evaluates a fixed call to one of the library's functions, such as `a.matches(b)`. */
export function callLibrary(call: string, bindings: Record<string, CelInput>, failure: string): unknown {
  let program = programs.get(call);
  if (program === undefined) {
    const { strings } = require("@bufbuild/cel/ext") as typeof import("@bufbuild/cel/ext");
    environment ??= cel().celEnv({ funcs: strings });
    program = cel().plan(environment, cel().parse(call)) as Program;
    programs.set(call, program);
  }
  const result = program(bindings);
  // The library's own messages quote values.
  if (cel().isCelError(result)) throw new Unknown(failure);
  return result;
}
