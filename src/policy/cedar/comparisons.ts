import { isRecord } from "../../model/facts.js";

/** A context key that a policy compares with a text, as in `context.risk == "HIGH"`. */
export interface Comparison {
  key: string;
  text: string;
}

/** Those by `==`, `!=` and `[…].contains(…)`, at any depth of Cedar's JSON. */
export function comparisonsIn(node: unknown): Comparison[] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([operator, operands]) => {
    const compares = ["==", "!=", "contains"].includes(operator) && isRecord(operands);
    const found = compares
      ? [...compared(operands.left, operands.right), ...compared(operands.right, operands.left)]
      : [];
    return [...found, ...comparisonsIn(operands)];
  });
}

function compared(access: unknown, other: unknown): Comparison[] {
  const dot = isRecord(access) ? access["."] : undefined;
  if (!isRecord(dot) || !isRecord(dot.left) || dot.left.Var !== "context" || !isRecord(other)) return [];
  const values: unknown[] = Array.isArray(other.Set) ? other.Set : [other];
  return values.flatMap((value) =>
    isRecord(value) && typeof value.Value === "string" ? [{ key: String(dot.attr), text: value.Value }] : [],
  );
}
