import { Decimal, roundExactly } from "../model/decimal.js";
import { isRecord, setOwn } from "../model/facts.js";

/**
 * Cedar has no fractions, and rounding one silently could make a rule miss. So a tool's input is also
 * offered rounded each way, as `context.ceil` and `context.floor`, and the rule says which it means.
 */
export function roundedForms(input: unknown): { ceil: unknown; floor: unknown } {
  return { ceil: mapNumbers(input, Math.ceil), floor: mapNumbers(input, Math.floor) };
}

function mapNumbers(value: unknown, round: (figure: number) => number): unknown {
  if (typeof value === "number") return round(value);
  if (value instanceof Decimal) return roundExactly(value, round);
  if (Array.isArray(value)) return value.map((element) => mapNumbers(element, round));
  if (!isRecord(value) || Object.prototype.toString.call(value) !== "[object Object]") return value;
  const mapped = {};
  for (const key of Object.keys(value)) setOwn(mapped, key, mapNumbers(value[key], round));
  return mapped;
}
