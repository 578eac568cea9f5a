import { aligned, type ExactNumber, isExactNumber, unscaled } from "../../model/decimal.js";
import { Unknown } from "./failure.js";
import type { Frame } from "./frame.js";
import { timestampAt, toTimestamp } from "./time.js";
import { Duration, mismatch } from "./values.js";

type Numeric = number | bigint;

const INT64_LIMIT = 2n ** 63n;
const QUOTIENT_PLACES = 64;

/** A whole number is a `bigint` only where a `number` would lose digits. */
export function narrow(whole: bigint): Numeric {
  const number = Number(whole);
  return Number.isSafeInteger(number) ? number : whole;
}

export function finite(number: number): number {
  if (!Number.isFinite(number)) throw new Unknown("a number is not finite");
  // Adding zero turns -0 into 0.
  return number + 0;
}

function isWhole(value: ExactNumber): boolean {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

function exact(whole: bigint): Numeric {
  if (whole >= INT64_LIMIT || whole < -INT64_LIMIT) throw new Unknown("a whole number overflows 64 bits");
  return narrow(whole);
}

/** JSON has one kind of number, so there is one here: exact for whole numbers and long decimals, floating otherwise. */
function numeric(
  symbol: string,
  floating: (a: number, b: number) => number,
  whole: (a: bigint, b: bigint) => bigint,
): (a: unknown, b: unknown) => ExactNumber {
  return (a, b) => {
    if (!isExactNumber(a) || !isExactNumber(b)) throw mismatch(symbol, a, b);
    const result = floating(Number(a), Number(b));
    const areDoubles = typeof a === "number" && typeof b === "number";
    if (areDoubles && Math.abs(result) <= Number.MAX_SAFE_INTEGER) return finite(result);
    if (isWhole(a) && isWhole(b)) return exact(whole(BigInt(a.valueOf()), BigInt(b.valueOf())));
    if (areDoubles) return finite(result);
    const units = aligned(a, b);
    return unscaled(whole(units.a, units.b), symbol === "*" ? 2 * units.scale : units.scale);
  };
}

export const addNumbers = numeric(
  "+",
  (a, b) => a + b,
  (a, b) => a + b,
);
const subtractNumbers = numeric(
  "-",
  (a, b) => a - b,
  (a, b) => a - b,
);
export const multiply = numeric(
  "*",
  (a, b) => a * b,
  (a, b) => a * b,
);
const remainder = numeric(
  "%",
  (a, b) => a % b,
  (a, b) => a % b,
);

export function add(a: unknown, b: unknown, frame: Frame): unknown {
  if (isExactNumber(a)) return addNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") {
    frame.chargeText(a.length + b.length);
    return a + b;
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    frame.charge(a.length + b.length);
    return a.concat(b);
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    frame.chargeText(a.length + b.length);
    return new Uint8Array(Buffer.concat([a, b]));
  }
  if (b instanceof Duration) return shift(a, b.ms);
  if (a instanceof Duration) return shift(b, a.ms);
  throw mismatch("+", a, b);
}

function shift(value: unknown, ms: number): Date | Duration {
  if (value instanceof Duration) return new Duration(value.ms + ms);
  if (isExactNumber(value)) throw new Unknown("a duration cannot be added to a number or taken from one");
  return timestampAt(toTimestamp(value).getTime() + ms);
}

export function subtract(a: unknown, b: unknown): unknown {
  if (isExactNumber(a) || isExactNumber(b)) return subtractNumbers(a, b);
  if (b instanceof Duration) return shift(a, -b.ms);
  if (a instanceof Date || b instanceof Date) return new Duration(toTimestamp(a).getTime() - toTimestamp(b).getTime());
  throw mismatch("-", a, b);
}

export function divide(a: unknown, b: unknown): ExactNumber {
  if (!isExactNumber(a) || !isExactNumber(b)) throw mismatch("/", a, b);
  if (Number(b) === 0) throw new Unknown("division by zero");
  if (typeof a === "number" && typeof b === "number") return finite(a / b);
  const quotient = exactQuotient(a, b);
  if (quotient === undefined) return finite(Number(a) / Number(b));
  return typeof quotient === "bigint" ? exact(quotient) : quotient;
}

/** The quotient if its digits end, as when an amount in the smallest unit is divided by a power of ten. */
function exactQuotient(dividend: ExactNumber, divisor: ExactNumber): ExactNumber | undefined {
  const { a, b } = aligned(dividend, divisor);
  const shifted = a * 10n ** BigInt(QUOTIENT_PLACES);
  return shifted % b === 0n ? unscaled(shifted / b, QUOTIENT_PLACES) : undefined;
}

export function modulo(a: unknown, b: unknown): ExactNumber {
  if (isExactNumber(b) && Number(b) === 0) throw new Unknown("division by zero");
  return remainder(a, b);
}

export function negate(value: unknown): unknown {
  if (value instanceof Duration) return new Duration(0 - value.ms);
  if (!isExactNumber(value)) throw mismatch("-", value);
  return subtractNumbers(0, value);
}
