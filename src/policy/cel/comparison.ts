import { compareExactly, Decimal, type ExactNumber, isExactNumber } from "../../model/decimal.js";
import { Unknown } from "./failure.js";
import type { Frame } from "./frame.js";
import { parseTimestamp, toTimestamp } from "./time.js";
import { Duration, fieldOf, isMap, keysOf, kindOf, mapKey, mismatch, TypeName } from "./values.js";

const MAX_DEPTH = 200;

export function equals(a: unknown, b: unknown, frame: Frame, depth = 0): boolean {
  if (typeof a === "string" && typeof b === "string") {
    frame.chargeText(Math.min(a.length, b.length));
    return a === b;
  }
  if (isExactNumber(a) && isExactNumber(b)) return compareNumbers(a, b) === 0;
  if (a instanceof Date || b instanceof Date) return sameInstant(a, b);
  const kind = kindOf(a);
  if (kind === "unsupported value" || kindOf(b) === "unsupported value") throw mismatch("==", a, b);
  if (kind !== kindOf(b)) return false;
  if (a === b || kind === "null_type") return true;
  if (depth > MAX_DEPTH) throw new Unknown(`a value is nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(a) && Array.isArray(b)) return sameLists(a, b, frame, depth + 1);
  if (isMap(a) && isMap(b)) return sameMaps(a, b, frame, depth + 1);
  if (a instanceof TypeName && b instanceof TypeName) return a.kind === b.kind;
  return compare(a, b, frame) === 0;
}

function sameInstant(a: unknown, b: unknown): boolean {
  const [left, right] = [a, b].map((side) => (typeof side === "string" ? parseTimestamp(side) : side));
  if (!(left instanceof Date && right instanceof Date)) return false;
  return compareNumbers(left.getTime(), right.getTime()) === 0;
}

function sameLists(a: unknown[], b: unknown[], frame: Frame, depth: number): boolean {
  if (a.length !== b.length) return false;
  frame.charge(a.length);
  return a.every((element, index) => equals(element, b[index], frame, depth));
}

function sameMaps(a: Record<string, unknown>, b: Record<string, unknown>, frame: Frame, depth: number): boolean {
  const keys = keysOf(a, frame);
  if (keys.length !== keysOf(b, frame).length) return false;
  return keys.every((key) => fieldOf(b, key) !== undefined && equals(a[key], b[key], frame, depth));
}

/** NaN is unknown: were it false, `!(amount > limit)` would let it through. */
function compareNumbers(a: ExactNumber, b: ExactNumber): number {
  const isLong = a instanceof Decimal || b instanceof Decimal;
  if (isLong && [a, b].every((side) => typeof side !== "number" || Number.isFinite(side))) return compareExactly(a, b);
  if (a < b) return -1;
  if (a > b) return 1;
  if (Number.isNaN(a) || Number.isNaN(b)) throw new Unknown("a value is not a number (NaN)");
  return 0;
}

function isInstant(value: unknown): boolean {
  return value instanceof Date || typeof value === "string";
}

export function compare(a: unknown, b: unknown, frame: Frame): number {
  if (isExactNumber(a) && isExactNumber(b)) return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") {
    frame.chargeText(Math.min(a.length, b.length));
    return Number(a > b) - Number(a < b);
  }
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (isInstant(a) && isInstant(b)) return toTimestamp(a).getTime() - toTimestamp(b).getTime();
  if (a instanceof Duration && b instanceof Duration) return a.ms - b.ms;
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    frame.chargeText(Math.min(a.length, b.length));
    return Buffer.compare(a, b);
  }
  throw mismatch("a comparison", a, b);
}

export function positionIn(list: readonly unknown[], wanted: unknown, frame: Frame): number {
  const position = list.findIndex((element) => equals(element, wanted, frame));
  frame.charge(position < 0 ? list.length : position);
  return position;
}

export function isIn(wanted: unknown, container: unknown, frame: Frame): boolean {
  if (Array.isArray(container)) return positionIn(container, wanted, frame) >= 0;
  if (isMap(container)) return fieldOf(container, mapKey(wanted)) !== undefined;
  throw mismatch("in", wanted, container);
}
