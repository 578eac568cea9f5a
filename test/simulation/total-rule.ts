import type { CatalogDefinition } from "../../src/catalog/definition.js";
import type { Random } from "./random.js";

/** A total and the rules that read it, as the oracles know them. */
export interface TotalRule {
  /** Otherwise each write adds 1. */
  sums: boolean;
  /** It has a `by`. */
  keyed: boolean;
  withinMs: number;
  cap: number;
  capIn: "guard" | "policy";
  /** Above this figure a write needs `TOTAL_APPROVER`. */
  askAbove: number | undefined;
}

export const TOTAL_APPROVER = "auditor";

/** The cap has room for one to `mostWrites` writes of the usual amount. */
export function drawTotalRule(random: Random, usualAmount: number, mostWrites: number): TotalRule {
  const sums = random.chance(0.6);
  const unit = sums ? usualAmount : 1;
  const writes = random.between(1, mostWrites);
  return {
    sums,
    keyed: random.chance(0.4),
    withinMs: random.pick([2000, 86_400_000, 30 * 86_400_000]),
    cap: unit * writes,
    capIn: random.pick(["guard", "policy"] as const),
    askAbove: writes > 1 && random.chance(0.6) ? unit * random.between(1, writes - 1) : undefined,
  };
}

type Parts = Required<Pick<CatalogDefinition, "totals" | "constraints">> & { cedar: string };

/** What the rule adds to a catalog. `principal` is the scope of its permit. */
export function catalogPartsOf(
  rule: TotalRule | undefined,
  { of, sum, by, principal = "principal" }: { of: string[]; sum: string; by: string; principal?: string },
): Parts {
  if (rule === undefined) return { totals: [], constraints: [], cedar: "" };
  const { sums, keyed, withinMs, cap, capIn, askAbove } = rule;
  const actions = of.map((id) => `Action::"${id}"`).join(", ");
  const above = (figure: number): string =>
    `(${principal}, action in [${actions}], resource) when { context.totals.used > ${figure} };`;
  const guards = of.map((before) => ({ id: `cap-${before}`, before, expression: `totals.used <= ${cap}` }));
  return {
    totals: [{ id: "used", of, withinMs, ...(sums && { sum }), ...(keyed && { by }) }],
    constraints: capIn === "guard" ? guards : [],
    cedar: [
      capIn === "policy" ? `@id("cap") forbid ${above(cap)}` : "",
      askAbove === undefined ? "" : `@confirm("${TOTAL_APPROVER}") permit ${above(askAbove)}`,
    ].join("\n"),
  };
}
