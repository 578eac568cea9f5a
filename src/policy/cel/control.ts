import { deferUnknown, type Unknown } from "./failure.js";
import type { Evaluator, Frame } from "./frame.js";
import { sortedBy } from "./functions/collections.js";
import { contained, isMap, keysOf, mismatch } from "./values.js";

/** What a comprehension ranges over, where its variable lives, and what one turn costs. */
export interface Loop {
  range: Evaluator;
  slot: number;
  turnCost: number;
}

export function truthOf(value: unknown): boolean {
  if (typeof value !== "boolean") throw mismatch("a condition", value);
  return value;
}

/** `||` when `decisive` is true, `&&` when it is false. A decisive operand wins wherever it stands. */
export function junction(operands: readonly Evaluator[], decisive: boolean): Evaluator {
  return (frame) => {
    let unknown: Unknown | undefined;
    for (const operand of operands) {
      try {
        if (truthOf(operand(frame)) === decisive) return decisive;
      } catch (thrown) {
        unknown = deferUnknown(thrown, unknown);
      }
    }
    if (unknown !== undefined) throw unknown;
    return !decisive;
  };
}

function elementsOf(loop: Loop, frame: Frame): readonly unknown[] {
  const range = loop.range(frame);
  if (Array.isArray(range)) return range;
  if (isMap(range)) return keysOf(range, frame);
  throw mismatch("a comprehension", range);
}

function enter(loop: Loop, element: unknown, frame: Frame): void {
  frame.charge(loop.turnCost);
  frame.locals[loop.slot] = element ?? null;
}

const UNKNOWN_COST = 50;

/** `exists` when `decisive` is true, `all` when it is false. */
export function quantifier(loop: Loop, test: Evaluator, decisive: boolean): Evaluator {
  return (frame) => {
    let unknown: Unknown | undefined;
    for (const element of elementsOf(loop, frame)) {
      enter(loop, element, frame);
      try {
        if (truthOf(test(frame)) === decisive) return decisive;
      } catch (thrown) {
        unknown = deferUnknown(thrown, unknown);
        frame.charge(UNKNOWN_COST);
      }
    }
    if (unknown !== undefined) throw unknown;
    return !decisive;
  };
}

/** `map` and `filter`. */
export function collector(loop: Loop, test: Evaluator | undefined, pick: Evaluator): (frame: Frame) => unknown[] {
  return (frame) => {
    const collected: unknown[] = [];
    for (const element of elementsOf(loop, frame)) {
      enter(loop, element, frame);
      if (test === undefined || truthOf(test(frame))) collected.push(contained(pick(frame), frame));
    }
    return collected;
  };
}

export function sorter(loop: Loop, key: Evaluator): Evaluator {
  return (frame) => {
    const elements = elementsOf(loop, frame);
    const keys = elements.map((element) => {
      enter(loop, element, frame);
      return key(frame);
    });
    return sortedBy(elements, keys, frame);
  };
}
