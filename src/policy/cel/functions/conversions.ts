import {
  Decimal,
  type ExactNumber,
  exactNumber,
  isExactNumber,
  isJsonNumber,
  roundExactly,
} from "../../../model/decimal.js";
import { finite, narrow, negate } from "../arithmetic.js";
import { Unknown } from "../failure.js";
import type { Frame } from "../frame.js";
import { callLibrary } from "../library.js";
import { textOf } from "../text.js";
import { toDuration, toTimestamp } from "../time.js";
import { Duration, kindOf, mismatch, TypeName, toPlain } from "../values.js";
import { extreme } from "./collections.js";
import { asList, asText, expected, type FunctionDefinition, type FunctionTable, takes } from "./definition.js";

const WHOLE = /^[+-]?\d{1,20}$/;
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

function toInt(value: unknown): number | bigint {
  if (typeof value === "bigint") return narrow(value);
  if (value instanceof Decimal) return roundExactly(value, Math.trunc);
  if (typeof value === "number") return finite(Math.trunc(value));
  if (value instanceof Date) return finite(Math.floor(value.getTime() / 1000));
  if (value instanceof Duration) return finite(Math.trunc(value.ms / 1000));
  if (typeof value !== "string") throw mismatch("int()", value);
  if (!WHOLE.test(value)) throw new Unknown("a string is not a whole number");
  return narrow(BigInt(value));
}

function toUint(value: unknown): number | bigint {
  const whole = toInt(value);
  if (whole < 0) throw new Unknown("uint() does not take a negative number");
  return whole;
}

function toDouble(frame: Frame, value: unknown): number {
  if (isExactNumber(value)) return finite(Number(value));
  if (!DECIMAL.test(asText(value, frame))) throw new Unknown("a string is not a number");
  return finite(Number(value));
}

/** The number that is written just as the text is, even with a zero at its end. */
function toDecimal(frame: Frame, value: unknown): ExactNumber {
  if (isExactNumber(value)) return value;
  const text = asText(value, frame);
  if (!isJsonNumber(text)) throw new Unknown("a string is not a number as JSON writes it");
  const number = exactNumber(text);
  return String(number) === text ? number : new Decimal(text);
}

function toText(frame: Frame, value: unknown): unknown {
  if (value instanceof Uint8Array) {
    frame.chargeText(value.length);
    return callLibrary("string(value)", { value }, "bytes are not UTF-8");
  }
  const kind = kindOf(value);
  if (kind === "list" || kind === "map" || kind === "null_type") throw mismatch("string()", value);
  return textOf(toPlain(value, frame));
}

function toBool(frame: Frame, value: unknown): unknown {
  if (typeof value === "boolean") return value;
  return callLibrary("bool(text)", { text: asText(value, frame) }, "a string is neither true nor false");
}

function rounding(round: (number: number) => number): FunctionDefinition {
  return takes(1, (_, value) => {
    if (!isExactNumber(value)) throw expected("a number", value);
    if (value instanceof Decimal) return roundExactly(value, round);
    return typeof value === "bigint" ? narrow(value) : finite(round(value));
  });
}

function picking(sign: 1 | -1): FunctionDefinition {
  return takes([1, 64], (frame, ...args) => extreme(args.length === 1 ? asList(args[0], frame) : args, sign, frame));
}

function absolute(value: unknown): unknown {
  if (!isExactNumber(value)) throw expected("a number", value);
  return String(value).startsWith("-") ? negate(value) : value;
}

export const CONVERSION_FUNCTIONS: FunctionTable = {
  int: takes(1, (_, value) => toInt(value)),
  uint: takes(1, (_, value) => toUint(value)),
  double: takes(1, toDouble),
  decimal: takes(1, toDecimal),
  string: takes(1, toText),
  bool: takes(1, toBool),
  bytes: takes(1, (frame, value) =>
    value instanceof Uint8Array ? value : new TextEncoder().encode(asText(value, frame)),
  ),
  timestamp: takes(1, (_, value) => toTimestamp(value)),
  duration: takes(1, (_, value) => toDuration(value)),
  dyn: takes(1, (_, value) => value),
  type: takes(1, (_, value) => new TypeName(kindOf(value))),
  "math.abs": takes(1, (_, value) => absolute(value)),
  "math.ceil": rounding(Math.ceil),
  "math.floor": rounding(Math.floor),
  "math.trunc": rounding(Math.trunc),
  "math.round": rounding((number) => Math.sign(number) * Math.round(Math.abs(number))),
  "math.least": picking(-1),
  "math.greatest": picking(1),
};
