import type { ReactNode } from "react";
import type { Flood } from "../../../../src/model/decision.js";
import { number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Bullets } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";

const t = phrases({
  title: ["A flood of denials", "Uma enxurrada de negações"],
  lastHour: [
    (count: string) => `At least ${count} in the last hour.`,
    (count: string) => `Ao menos ${count} na última hora.`,
  ],
  folded: [
    (count: string) => `Counted, and not listed below: ${count}.`,
    (count: string) => `Contadas, e fora da lista abaixo: ${count}.`,
  ],
});

function inWords({ user, denials, folded }: Flood): string {
  const counts = [denials > 0 && t.lastHour(number(denials)), folded > 0 && t.folded(number(folded))];
  return `${user}: ${counts.filter(Boolean).join(" ")}`;
}

export function Floods({ floods }: { floods: readonly Flood[] }): ReactNode {
  if (floods.length === 0) return null;
  return (
    <Notice tone="warning" title={t.title}>
      <Bullets items={floods.map(inWords)} />
    </Notice>
  );
}
