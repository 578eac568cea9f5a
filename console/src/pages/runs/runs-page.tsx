import type { ReactNode } from "react";
import type { RunSummary } from "../../../../src/client/index.js";
import { RUN_STATUSES } from "../../../../src/model/run.js";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { choiceIn, hrefOf, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { common } from "../../text/common.js";
import { number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status, toneOf } from "../../ui/badge.js";
import { Select } from "../../ui/controls.js";
import { Time } from "../../ui/lists.js";
import { NameFilter } from "../../ui/name-filter.js";
import { Page } from "../../ui/page.js";
import { filter, Pager } from "../../ui/pager.js";
import { Empty, Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { runWords } from "./words.js";

const PAGE_SIZE = 50;
const POLL_MS = 4000;

const t = phrases({
  lead: ["Every run of this tenant, newest first.", "Todas as execuções deste tenant, das mais novas às mais antigas."],
  none: ["No runs yet", "Ainda não há execuções"],
  startOne: ["Start one from the Plan page.", "Inicie uma na página Plano."],
  noMatch: ["No run matches these filters", "Nenhuma execução atende a estes filtros"],
});

function columns(): Column<RunSummary>[] {
  return [
    { title: common.goal, cell: (run) => <a href={hrefOf("runs", run.runId)}>{run.goalId ?? common.ownPlan}</a> },
    { title: common.status, cell: (run) => <Status value={run.status} /> },
    {
      title: runWords.health,
      kind: "minor",
      cell: ({ health }) => <span className={`key ${toneOf(health)}`}>{term(health)}</span>,
    },
    { title: runWords.requester, kind: "minor", cell: (run) => run.user },
    { title: runWords.run, kind: "minor", cell: (run) => <code className="muted">{run.runId}</code> },
    { title: runWords.replans, kind: "figure minor", cell: (run) => number(run.replans) },
    { title: runWords.started, kind: "figure", cell: (run) => <Time at={run.createdAt} /> },
  ];
}

export default function RunsPage(): ReactNode {
  const { query } = useRoute();
  const status = choiceIn(RUN_STATUSES, query.get("status"));
  const [goal, requester, cursor] = ["goal", "requester", "cursor"].map((name) => query.get(name) || undefined);
  const page = useResource(
    String(query),
    () => api.runs({ status, goal, requester, cursor, limit: PAGE_SIZE }),
    POLL_MS,
  );
  const goals = useResource("goals", async () => (await api.catalog()).goals.map(({ id }) => id));
  const goalIds = [...new Set([...(goals.data ?? []), ...(goal ? [goal] : [])])];

  return (
    <Page title={sectionNames.runs} lead={t.lead}>
      <div className="fields">
        <Select
          label={common.status}
          value={status ?? ""}
          options={[["", common.any], ...RUN_STATUSES.map((each) => [each, term(each)] as const)]}
          onChange={(chosen) => filter({ status: chosen })}
        />
        <Select
          label={common.goal}
          value={goal ?? ""}
          options={[["", common.any], ...goalIds.map((id) => [id, id] as const)]}
          onChange={(chosen) => filter({ goal: chosen })}
        />
        <NameFilter label={runWords.requester} name="requester" />
      </div>
      <Loaded resource={page}>
        {({ runs, next }) => {
          if (runs.length === 0)
            return query.size > 0 ? <Empty title={t.noMatch} /> : <Empty title={t.none}>{t.startOne}</Empty>;
          return (
            <>
              <div className="card">
                <Table rows={runs} keyOf={(run) => run.runId} columns={columns()} />
              </div>
              <Pager cursor={cursor} next={next} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
