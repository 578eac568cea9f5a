import type { TotalReport } from "../../oversight/totals.js";
import { MASKED } from "../../runtime/view/values.js";
import { instant } from "../terminal/figures.js";
import { indent, table } from "../terminal/layout.js";
import { bold, dim, type Text } from "../terminal/text.js";

export function totalsView(totals: readonly TotalReport[]): Text[] {
  if (totals.length === 0) return ["The catalog has no totals."];
  return totals.flatMap(({ id, of, thresholds, uses, more }, index) => [
    ...(index > 0 ? [""] : []),
    [bold(id), dim(`  of ${of.join(", ")}`)],
    ...indent([
      ...thresholds.map(({ figure, rule, effect }) =>
        dim(`${rule} ${effect === "deny" ? "caps it" : "asks a person"} at ${figure}`),
      ),
      ...(uses.length === 0 ? ["Nothing is used."] : []),
      ...table(
        uses.map(({ by = "used", used, clearsAt }) => [
          by,
          String(used ?? MASKED),
          dim(clearsAt ? `clear ${instant(clearsAt)}` : ""),
        ]),
      ),
      ...(more ? [dim("There are more: raise --limit.")] : []),
    ]),
  ]);
}
