import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { hrefOf } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Page } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { TotalCard } from "./total-card.js";

const POLL_MS = 5000;
/** Of each total's uses: how many are fetched beside the other totals, and how many on a page of its own. */
const FEW = 10;
const MANY = 1000;

const t = phrases({
  lead: [
    "Running sums and counts of writes, against the figures that the rules compare them with.",
    "Somas e contagens de gravações, diante dos valores com que as regras as comparam.",
  ],
  none: ["The catalog has no totals", "O catálogo não tem totais"],
  addOne: [
    "Add one under totals, to cap what may be written in a period.",
    "Acrescente um em totals, para limitar o que se grava em um período.",
  ],
  seeMore: ["See more", "Ver mais"],
  fullest: [
    (count: number) => `Only the ${number(count)} fullest are shown.`,
    (count: number) => `Só os ${number(count)} mais cheios são exibidos.`,
  ],
});

/** With `id`, that total alone. */
export default function TotalsPage({ id }: { id?: string }): ReactNode {
  const report = useResource(id ?? "", () => api.totals({ id, limit: id === undefined ? FEW : MANY }), POLL_MS);
  const parent = id === undefined ? undefined : { href: hrefOf("totals"), name: sectionNames.totals };
  return (
    <Page narrow title={id ?? sectionNames.totals} lead={t.lead} parent={parent}>
      <Loaded resource={report}>
        {({ totals }) => {
          if (totals.length === 0) return <Empty title={t.none}>{t.addOne}</Empty>;
          return totals.map((total) => (
            <TotalCard key={total.id} total={total}>
              {total.more && (
                <p className="row muted">
                  {t.fullest(total.uses.length)}
                  {id === undefined && <a href={hrefOf("totals", total.id)}>{t.seeMore}</a>}
                </p>
              )}
            </TotalCard>
          ));
        }}
      </Loaded>
    </Page>
  );
}
