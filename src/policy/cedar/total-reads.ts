import { isRecord } from "../../model/facts.js";

/** One place where a policy reads `context.totals`. */
export interface TotalRead {
  /** Absent where the record is used whole. */
  id?: string;
  /** The number that it is compared with, if that is all that is done with it. */
  figure?: number;
}

const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];

/** At any depth of Cedar's JSON. */
export function totalReadsIn(node: unknown): TotalRead[] {
  if (typeof node !== "object" || node === null) return [];
  if (isTotals(node)) return [{}];
  const id = totalAt(node, ".");
  if (id !== undefined) return [{ id }];
  const tested = totalAt(node, "has");
  if (tested !== undefined) return [{ id: tested }];
  return Object.entries(node).flatMap(([operator, operands]) => {
    const compares = COMPARISONS.includes(operator) && isRecord(operands);
    const read = compares && (compared(operands.left, operands.right) ?? compared(operands.right, operands.left));
    return read || totalReadsIn(operands);
  });
}

function compared(access: unknown, other: unknown): TotalRead | undefined {
  const id = totalAt(access, ".");
  return id !== undefined && isRecord(other) && typeof other.Value === "number"
    ? { id, figure: other.Value }
    : undefined;
}

function isTotals(node: unknown): boolean {
  const access = isRecord(node) ? node["."] : undefined;
  return isRecord(access) && access.attr === "totals" && isRecord(access.left) && access.left.Var === "context";
}

function totalAt(node: unknown, operator: "." | "has"): string | undefined {
  const access = isRecord(node) ? node[operator] : undefined;
  if (!isRecord(access)) return undefined;
  // `context has totals.id` lists both names.
  const [first, second] = [access.attr].flat();
  if (isTotals(access.left)) return String(first);
  return first === "totals" && isRecord(access.left) && access.left.Var === "context" ? second?.toString() : undefined;
}
