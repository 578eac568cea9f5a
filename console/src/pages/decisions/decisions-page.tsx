import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import { useAction } from "../../api/use-action.js";
import { useResource } from "../../api/use-resource.js";
import { download } from "../../app/download.js";
import { useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { phrases } from "../../text/phrases.js";
import { Button } from "../../ui/controls.js";
import { Page } from "../../ui/page.js";
import { Pager } from "../../ui/pager.js";
import { Empty, Loaded, Problem } from "../../ui/states.js";
import { DecisionList } from "./decision-list.js";
import { Filters, filtersIn } from "./filters.js";
import { Floods } from "./floods.js";

const PAGE_SIZE = 50;
const POLL_MS = 5000;

const t = phrases({
  lead: [
    "Each write that was asked for, and each denial, newest first.",
    "Cada gravação pedida, e cada negação, das mais novas às mais antigas.",
  ],
  export: ["Export CSV", "Exportar CSV"],
  exporting: ["Exporting…", "Exportando…"],
  none: ["No decisions yet", "Ainda não há decisões"],
  willAppear: ["One appears here whenever a write is asked for.", "Uma aparece aqui sempre que se pede uma gravação."],
  noMatch: ["No decision matches these filters", "Nenhuma decisão atende a estes filtros"],
});

export default function DecisionsPage(): ReactNode {
  const { query } = useRoute();
  const filters = filtersIn(query);
  const cursor = query.get("cursor") || undefined;
  const page = useResource(String(query), () => api.decisions({ ...filters, cursor, limit: PAGE_SIZE }), POLL_MS);
  const exporting = useAction();
  const exportAll = (
    <Button
      onClick={() => exporting.perform(() => download(api.exportDecisions(filters), "decisions.csv", "text/csv"))}
    >
      <Download /> {exporting.isBusy ? t.exporting : t.export}
    </Button>
  );
  const empty = query.size > 0 ? <Empty title={t.noMatch} /> : <Empty title={t.none}>{t.willAppear}</Empty>;
  return (
    <Page title={sectionNames.decisions} lead={t.lead} actions={exportAll}>
      <Problem error={exporting.error} />
      <Filters />
      <Loaded resource={page}>
        {({ decisions, next, floods = [] }) => (
          <>
            <Floods floods={floods} />
            {decisions.length === 0 ? empty : <DecisionList decisions={decisions} />}
            <Pager cursor={cursor} next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
