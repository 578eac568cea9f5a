import { isExactNumber } from "../../../model/decimal.js";
import { Unknown } from "../failure.js";
import type { Frame } from "../frame.js";
import { kindOf } from "../values.js";

export interface FunctionDefinition {
  /** The least and the most arguments, a method's receiver among them. */
  arity: readonly [number, number];
  apply(frame: Frame, ...args: unknown[]): unknown;
}

/** A method's name starts with a dot: `.trim`. */
export type FunctionTable = Readonly<Record<string, FunctionDefinition>>;

export function takes(arity: number | [number, number], apply: FunctionDefinition["apply"]): FunctionDefinition {
  return { arity: typeof arity === "number" ? [arity, arity] : arity, apply };
}

export function expected(what: string, value: unknown): Unknown {
  return new Unknown(`a function expected ${what} and got ${kindOf(value)}`);
}

export function asText(value: unknown, frame: Frame): string {
  if (typeof value !== "string") throw expected("a string", value);
  frame.chargeText(value.length);
  return value;
}

export function asList(value: unknown, frame: Frame): unknown[] {
  if (!Array.isArray(value)) throw expected("a list", value);
  frame.charge(value.length);
  return value;
}

export function asWhole(value: unknown): number {
  if (!isExactNumber(value) || !Number.isSafeInteger(Number(value))) throw expected("a whole number", value);
  return Number(value);
}

/** The bounds of a slice, checked. */
export function asRange(start: unknown, end: unknown, length: number): [number, number] {
  const from = asWhole(start);
  const to = end === undefined ? length : asWhole(end);
  if (from < 0 || from > to || to > length) throw new Unknown("a position is out of range");
  return [from, to];
}
