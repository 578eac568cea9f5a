import { add, divide, modulo, multiply, negate, subtract } from "../arithmetic.js";
import { compare, equals, isIn } from "../comparison.js";
import { Unknown } from "../failure.js";
import { fieldOf, isMap, mapKey, mismatch } from "../values.js";
import { CALENDAR_FUNCTIONS } from "./calendar.js";
import { COLLECTION_FUNCTIONS } from "./collections.js";
import { CONVERSION_FUNCTIONS } from "./conversions.js";
import { asWhole, type FunctionDefinition, type FunctionTable, takes } from "./definition.js";
import { STRING_FUNCTIONS } from "./strings.js";

function not(value: unknown): boolean {
  if (typeof value !== "boolean") throw mismatch("!", value);
  return !value;
}

function elementAt(container: unknown, key: unknown): unknown {
  if (Array.isArray(container)) {
    const position = asWhole(key);
    if (position < 0 || position >= container.length) throw new Unknown("a list index is out of range");
    return container[position] ?? null;
  }
  if (!isMap(container)) throw mismatch("[]", container, key);
  const value = fieldOf(container, mapKey(key));
  if (value === undefined) throw new Unknown("a map lacks the key that is looked up", "absent");
  return value;
}

const OPERATORS: FunctionTable = {
  "!_": takes(1, (_, value) => not(value)),
  "-_": takes(1, (_, value) => negate(value)),
  "_==_": takes(2, (frame, a, b) => equals(a, b, frame)),
  "_!=_": takes(2, (frame, a, b) => !equals(a, b, frame)),
  "_<_": takes(2, (frame, a, b) => compare(a, b, frame) < 0),
  "_<=_": takes(2, (frame, a, b) => compare(a, b, frame) <= 0),
  "_>_": takes(2, (frame, a, b) => compare(a, b, frame) > 0),
  "_>=_": takes(2, (frame, a, b) => compare(a, b, frame) >= 0),
  "_+_": takes(2, (frame, a, b) => add(a, b, frame)),
  "_-_": takes(2, (_, a, b) => subtract(a, b)),
  "_*_": takes(2, (_, a, b) => multiply(a, b)),
  "_/_": takes(2, (_, a, b) => divide(a, b)),
  "_%_": takes(2, (_, a, b) => modulo(a, b)),
  "_[_]": takes(2, (_, container, key) => elementAt(container, key)),
  "@in": takes(2, (frame, wanted, container) => isIn(wanted, container, frame)),
};

/** Every function that evaluates all of its arguments first. */
export const FUNCTIONS: ReadonlyMap<string, FunctionDefinition> = new Map(
  [OPERATORS, STRING_FUNCTIONS, COLLECTION_FUNCTIONS, CONVERSION_FUNCTIONS, CALENDAR_FUNCTIONS].flatMap((table) =>
    Object.entries(table),
  ),
);
