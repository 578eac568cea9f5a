import { type ExactNumber, exactNumber, isJsonNumber } from "../../model/decimal.js";
import { isRecord, setOwn } from "../../model/facts.js";
import type { Key } from "../place.js";
import { Unreadable } from "./unreadable.js";

/** A number in a file that JavaScript would write another way, such as `01234`, `1.10` or a 64-bit id. */
export class Digits {
  constructor(
    readonly text: string,
    readonly rounded: number,
  ) {}

  /** Its value, with no digit lost. */
  get exact(): ExactNumber {
    const plain = this.text.replace(/^\+?(-?)0*(?=\d)/, "$1");
    try {
      return isJsonNumber(plain) ? exactNumber(plain) : this.rounded;
    } catch (error) {
      throw new Unreadable("SYNTAX", `It cannot be read: ${(error as RangeError).message}.`, "Put it in quotes.");
    }
  }

  /** Whether a double would change its value, and not only its spelling. */
  get isLong(): boolean {
    return typeof this.exact !== "number";
  }
}

/** Decides what such a number stands for. `holders` are the collections around it, from the outermost in. */
export type DigitsReader = (digits: Digits, path: readonly Key[], holders: readonly unknown[]) => unknown;

export const byValue: DigitsReader = ({ exact }) => exact;

/** The data with each `Digits` replaced. A collection that holds one is copied, since an alias may share it. */
export function readDigits(data: unknown, read: DigitsReader): unknown {
  const path: Key[] = [];
  const holders: unknown[] = [];
  function visit(node: unknown): unknown {
    if (node instanceof Digits) return read(node, path, holders);
    if (typeof node !== "object" || node === null) return node;
    let result = node as Record<string, unknown>;
    holders.push(node);
    for (const [key, child] of Array.isArray(node) ? node.entries() : Object.entries(node)) {
      path.push(key);
      const changed = visit(child);
      path.pop();
      if (Object.is(changed, child)) continue;
      if (result === node) result = Array.isArray(node) ? ([...node] as never) : { ...node };
      setOwn(result, String(key), changed);
    }
    holders.pop();
    return result;
  }
  return visit(data);
}

/** Whether the number is one of the values that a JSON Schema names: in `enum`, `const` or `default`. */
export function isChoice(path: readonly Key[]): boolean {
  return path.at(-2) === "enum" || path.at(-1) === "const" || path.at(-1) === "default";
}

/** Whether such a value is meant as text: its schema says so, or states no type for digits such as `01234`. */
export function isTextChoice({ text }: Digits, path: readonly Key[], holders: readonly unknown[]): boolean {
  const schema = holders.at(path.at(-2) === "enum" ? -2 : -1);
  const types = isRecord(schema) ? [schema.type].flat() : [];
  if (types.includes("number") || types.includes("integer")) return false;
  return types.includes("string") || !isJsonNumber(text);
}
