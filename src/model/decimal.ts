const JSON_NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
/** Converting digits takes more than linear time. */
const MAX_DIGITS = 4096;

/**
 * A number with more digits than a double holds, such as `1.234567890123456789`. It is sent on as it was written.
 *
 * @example String(new Decimal("0.123456789012345678901")); // "0.123456789012345678901"
 */
export class Decimal {
  readonly text: string;

  constructor(text: string) {
    const parts = JSON_NUMBER.exec(text);
    if (parts === null) throw new TypeError("a Decimal is made from a number as JSON writes it");
    if (text.length + Math.abs(Number(parts[4] ?? 0)) > MAX_DIGITS) throw tooLong();
    this.text = text;
  }

  /** The nearest double, which JavaScript's own operators then use. */
  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }

  /** A text, since `JSON.stringify` could only round it. */
  toJSON(): string {
    return this.text;
  }
}

export type ExactNumber = number | bigint | Decimal;

export function isExactNumber(value: unknown): value is ExactNumber {
  return typeof value === "number" || typeof value === "bigint" || value instanceof Decimal;
}

export function isJsonNumber(text: string): boolean {
  return JSON_NUMBER.test(text);
}

/** A JSON number's value: a `number` if that loses no digit, else a `BigInt` for an integer, else a `Decimal`. */
export function exactNumber(text: string): ExactNumber {
  const rounded = Number(text);
  if (/^-?\d+$/.test(text)) {
    if (text.length > MAX_DIGITS) throw tooLong();
    return Number.isSafeInteger(rounded) ? rounded : BigInt(text);
  }
  if (String(rounded) === text) return rounded;
  const decimal = new Decimal(text);
  return Number.isFinite(rounded) && compareExactly(decimal, rounded) === 0 ? rounded : decimal;
}

function tooLong(): RangeError {
  return new RangeError(`a number has over ${MAX_DIGITS} digits`);
}

/** A finite number as `units` / 10^`scale`. A double stands for the digits that it prints as. */
export function scaled(value: ExactNumber): { units: bigint; scale: number } {
  const [, sign = "", whole = "", fraction = "", exponent = "0"] = JSON_NUMBER.exec(String(value)) ?? [];
  if (whole === "") throw new RangeError(`${value} is not a finite number`);
  const scale = fraction.length - Number(exponent);
  return { units: BigInt(sign + whole + fraction) * 10n ** BigInt(Math.max(0, -scale)), scale: Math.max(0, scale) };
}

/** Both numbers in units of the same size. */
export function aligned(a: ExactNumber, b: ExactNumber): { a: bigint; b: bigint; scale: number } {
  const [first, second] = [scaled(a), scaled(b)];
  const scale = Math.max(first.scale, second.scale);
  return {
    a: first.units * 10n ** BigInt(scale - first.scale),
    b: second.units * 10n ** BigInt(scale - second.scale),
    scale,
  };
}

/** Negative, zero or positive, for two finite numbers. */
export function compareExactly(first: ExactNumber, second: ExactNumber): number {
  const { a, b } = aligned(first, second);
  return a === b ? 0 : a < b ? -1 : 1;
}

/** The value of `units` / 10^`scale`, in the narrowest type that holds it. */
export function unscaled(units: bigint, scale: number): ExactNumber {
  return exactNumber(written(units, scale));
}

/** A finite double with no exponent, as people and forms write it: 0.00000001, where JavaScript has 1e-8. */
export function inFull(value: number): string {
  const { units, scale } = scaled(value);
  return written(units, scale);
}

function written(units: bigint, scale: number): string {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0");
  let end = digits.length;
  const point = end - scale;
  while (end > point && digits[end - 1] === "0") end--;
  const fraction = end === point ? "" : `.${digits.slice(point, end)}`;
  return `${units < 0n ? "-" : ""}${digits.slice(0, point)}${fraction}`;
}

/** `Math.floor` or its like, without the rounding to a double that would come first. */
export function roundExactly(value: Decimal, round: (number: number) => number): number | bigint {
  const { units, scale } = scaled(value);
  const one = 10n ** BigInt(scale);
  const rest = units % one;
  // A stand-in for the fraction, on the same side of zero and of a half.
  const size = compareExactly(2n * (rest < 0n ? -rest : rest), one);
  const fraction = Math.sign(Number(rest)) * (0.5 + size / 4);
  return unscaled(units / one + BigInt(round(fraction)), 0) as number | bigint;
}
