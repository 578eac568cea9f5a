import { setOwn } from "../../model/facts.js";
import { narrow } from "./arithmetic.js";
import { collector, junction, type Loop, quantifier, sorter, truthOf } from "./control.js";
import { ExpressionError, Unknown } from "./failure.js";
import type { Evaluator } from "./frame.js";
import { FUNCTIONS } from "./functions/table.js";
import type { Ast, AstOf } from "./library.js";
import { parseCel } from "./syntax.js";
import { contained, mapKey } from "./values.js";
import { checkPlanField, checkPrincipalField, fieldReader, isKeyed, type Reads, required } from "./variables.js";

const MAX_DEPTH = 250;
const PLAIN_PATH = /^(facts|env)((?:\.(?!(?:true|false|null|in)\b)[A-Za-z_]\w{0,200}){1,32})$/;

/**
 * Turns CEL into closures over plain data. The library's own interpreter would convert each value
 * that it touches, keep whole numbers apart from others, and have no limit on cost.
 */
export function compileCel(source: string, reads: Reads): Evaluator {
  return compilePlainPath(source.trim(), reads) ?? new Compiler(reads).compile(parseCel(source));
}

/** Most expressions are just `facts.a.b`, which needs no parser. */
function compilePlainPath(source: string, reads: Reads): Evaluator | undefined {
  if (!PLAIN_PATH.test(source)) return undefined;
  const [variable, name = "", ...fields] = source.split(".");
  let path = `${variable}.${name}`;
  let evaluator = required(reads.lookUp(variable === "env" ? "env" : "facts", name), path);
  for (const field of fields) {
    path += `.${field}`;
    evaluator = required(fieldReader(evaluator, field, path), path);
  }
  return evaluator;
}

class Compiler {
  readonly #reads: Reads;
  /** Comprehension variables in scope, outermost first. */
  readonly #locals: string[] = [];
  #depth = 0;
  #nodes = 0;

  constructor(reads: Reads) {
    this.#reads = reads;
  }

  compile(ast: Ast | undefined): Evaluator {
    this.#nodes += 1;
    this.#depth += 1;
    if (this.#depth > MAX_DEPTH) throw new ExpressionError(`operations are nested more than ${MAX_DEPTH} deep`);
    const evaluator = this.#node(ast?.exprKind);
    this.#depth -= 1;
    return evaluator;
  }

  #node(kind: Ast["exprKind"] | undefined): Evaluator {
    switch (kind?.case) {
      case "constExpr":
        return constant(kind.value);
      case "identExpr":
        return this.#identifier(kind.value.name);
      case "selectExpr":
        return this.#select(kind.value.operand, kind.value.field, kind.value.testOnly);
      case "callExpr":
        return this.#call(kind.value);
      case "listExpr": {
        const elements = kind.value.elements.map((element) => this.compile(element));
        return (frame) => elements.map((element) => contained(element(frame), frame));
      }
      case "structExpr":
        return this.#map(kind.value);
      case "comprehensionExpr":
        return this.#comprehension(kind.value);
      default:
        throw new ExpressionError("the expression is not supported");
    }
  }

  #identifier(name: string): Evaluator {
    const slot = this.#locals.lastIndexOf(name);
    return slot < 0 ? this.#reads.variable(name) : (frame) => frame.locals[slot];
  }

  /** The name of an identifier that no comprehension variable hides. */
  #globalName(ast: Ast | undefined): string | undefined {
    const name = nameOf(ast);
    return name === undefined || this.#locals.includes(name) ? undefined : name;
  }

  #select(operand: Ast | undefined, field: string, isTest: boolean): Evaluator {
    const variable = this.#globalName(operand);
    if (variable === "principal") checkPrincipalField(field);
    if (variable === "plan") checkPlanField(field);
    const lookUp = isKeyed(variable)
      ? this.#reads.lookUp(variable, field)
      : fieldReader(this.compile(operand), field, `${pathOf(operand)}.${field}`);
    return isTest ? (frame) => lookUp(frame) !== undefined : required(lookUp, `${pathOf(operand)}.${field}`);
  }

  #map({ messageName, entries }: AstOf<"structExpr">): Evaluator {
    if (messageName !== "") throw new ExpressionError(`unknown type "${messageName}"`);
    const pairs = entries.map(({ keyKind, value }) => ({
      key: this.compile(keyKind.case === "mapKey" ? keyKind.value : undefined),
      value: this.compile(value),
    }));
    return (frame) => {
      const map: Record<string, unknown> = {};
      for (const pair of pairs) {
        const key = mapKey(pair.key(frame));
        if (Object.hasOwn(map, key)) throw new Unknown("a map repeats a key");
        setOwn(map, key, contained(pair.value(frame), frame));
      }
      return map;
    };
  }

  #call(call: AstOf<"callExpr">): Evaluator {
    const { function: name, target, args } = call;
    if (target === undefined) return this.#specialForm(name, args) ?? this.#function(name, args);
    const qualified = `${this.#globalName(target)}.${name}`;
    if (FUNCTIONS.has(qualified)) return this.#function(qualified, args);
    const variable = nameOf(args[0]);
    if (name === "sortBy" && variable !== undefined && args.length === 2) {
      const [loop, key] = this.#loop(target, variable, () => this.compile(args[1]));
      return sorter(loop, key);
    }
    return this.#function(`.${name}`, [target, ...args]);
  }

  /** Operators that do not simply evaluate all of their operands. */
  #specialForm(name: string, args: readonly Ast[]): Evaluator | undefined {
    const [first, second, third] = args;
    if (name === "_&&_" || name === "_||_") {
      const operands = args.map((arg) => this.compile(arg));
      return junction(operands, name === "_||_");
    }
    if (name === "_?_:_") {
      const [test, then, otherwise] = [this.compile(first), this.compile(second), this.compile(third)];
      return (frame) => (truthOf(test(frame)) ? then(frame) : otherwise(frame));
    }
    if (name === "has")
      throw new ExpressionError('has() takes a field, as in has(facts.x); for a key, use "x" in facts');
    const key = stringOf(name === "@in" ? first : second);
    if (key === undefined) return undefined;
    if (name === "_[_]") return this.#select(first, key, false);
    const container = this.#globalName(second);
    const isPresenceTest = name === "@in" && isKeyed(container);
    return isPresenceTest ? this.#select(second, key, true) : undefined;
  }

  #function(name: string, args: readonly Ast[]): Evaluator {
    const definition = FUNCTIONS.get(name);
    if (definition === undefined) throw unknownFunction(name);
    const { arity, apply } = definition;
    if (args.length < arity[0] || args.length > arity[1]) {
      throw new ExpressionError(`${name}() is given the wrong number of arguments`);
    }
    const operands = args.map((arg) => this.compile(arg));
    const [first, second] = operands;
    if (first && operands.length === 1) return (frame) => apply(frame, first(frame));
    if (first && second && operands.length === 2) return (frame) => apply(frame, first(frame), second(frame));
    return (frame) => apply(frame, ...operands.map((operand) => operand(frame)));
  }

  #loop<Body>(over: Ast | undefined, variable: string, compileBody: () => Body): [Loop, Body] {
    const range = this.compile(over);
    const nodesBefore = this.#nodes;
    const slot = this.#locals.push(variable) - 1;
    const body = compileBody();
    this.#locals.pop();
    return [{ range, slot, turnCost: this.#nodes - nodesBefore }, body];
  }

  /** The parser expands each macro into a fold, whose step tells which macro it was. */
  #comprehension({ iterRange, iterVar, loopStep, accuInit }: AstOf<"comprehensionExpr">): Evaluator {
    const step = callOf(loopStep);
    const [first, second] = step?.args ?? [];
    const over = <Body>(compileBody: () => Body): [Loop, Body] => this.#loop(iterRange, iterVar, compileBody);
    if (step?.function === "_&&_" || step?.function === "_||_") {
      return quantifier(...over(() => this.compile(second)), step.function === "_||_");
    }
    if (step?.function === "_+_") {
      const [loop, pick] = over(() => this.compile(onlyElement(second)));
      return collector(loop, undefined, pick);
    }
    if (accuInit?.exprKind.case === "listExpr") {
      const appended = onlyElement(callOf(second)?.args[1]);
      const [loop, body] = over(() => ({ test: this.compile(first), pick: this.compile(appended) }));
      return collector(loop, body.test, body.pick);
    }
    const matching = collector(...over(() => this.compile(first)), () => true);
    return (frame) => matching(frame).length === 1;
  }
}

function constant({ constantKind }: AstOf<"constExpr">): Evaluator {
  if (constantKind.case === "nullValue") return () => null;
  if (constantKind.case === "bytesValue") return () => constantKind.value.slice();
  const value = typeof constantKind.value === "bigint" ? narrow(constantKind.value) : constantKind.value;
  return () => value;
}

function unknownFunction(name: string): ExpressionError {
  const bare = name.replace(/^\./, "");
  const known = [...FUNCTIONS.keys()].find((other) => other.split(".").at(-1)?.toLowerCase() === bare.toLowerCase());
  const hint = known === undefined ? "" : ` (did you mean ${known.replace(/^\./, "x.")}()?)`;
  return new ExpressionError(`unknown function "${bare}"${hint}`);
}

function nameOf(ast: Ast | undefined): string | undefined {
  return ast?.exprKind.case === "identExpr" ? ast.exprKind.value.name : undefined;
}

function callOf(ast: Ast | undefined): AstOf<"callExpr"> | undefined {
  return ast?.exprKind.case === "callExpr" ? ast.exprKind.value : undefined;
}

function onlyElement(ast: Ast | undefined): Ast | undefined {
  return ast?.exprKind.case === "listExpr" ? ast.exprKind.value.elements[0] : undefined;
}

function stringOf(ast: Ast | undefined): string | undefined {
  const kind = ast?.exprKind.case === "constExpr" ? ast.exprKind.value.constantKind : undefined;
  return kind?.case === "stringValue" ? kind.value : undefined;
}

function pathOf(ast: Ast | undefined): string {
  if (ast?.exprKind.case !== "selectExpr") return nameOf(ast) ?? "(…)";
  return `${pathOf(ast.exprKind.value.operand)}.${ast.exprKind.value.field}`;
}
