import type { ReactNode } from "react";
import type { TotalView } from "../../../../src/model/total.js";
import { phrases } from "../../text/phrases.js";
import { totalInWords } from "../../text/totals.js";
import { Bullets } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";

const t = phrases({
  binds: ["A total is why this needs approval.", "É por causa de um total que isto exige aprovação."],
});

/** The totals that call for a confirmation. It draws nothing when none does. */
export function BindingTotals({ totals }: { totals: readonly TotalView[] }): ReactNode {
  const binding = totals.filter(({ binds }) => binds);
  if (binding.length === 0) return null;
  return (
    <Notice tone="warning" title={t.binds}>
      <Bullets items={binding.map(totalInWords)} />
    </Notice>
  );
}
