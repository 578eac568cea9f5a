import { ChevronRight, ChevronsLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { RunSummary } from "../../../../src/client/index.js";
import { RUN_STATUSES } from "../../../../src/model/run.js";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { changeQuery, choiceIn, hrefOf, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { common } from "../../text/common.js";
import { number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status, toneOf } from "../../ui/badge.js";
import { Button, Field, Select } from "../../ui/controls.js";
import { Time } from "../../ui/lists.js";
import { Page } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { runWords } from "./words.js";

const PAGE_SIZE = 50;
const POLL_MS = 4000;

const t = phrases({
  lead: ["Every run of this tenant, newest first.", "Todas as execuções deste tenant, das mais novas às mais antigas."],
  any: ["Any", "Qualquer"],
  wholeName: ["A whole user name", "Nome de usuário completo"],
  newest: ["Newest", "Mais novas"],
  older: ["Older", "Mais antigas"],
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

function filter(changes: Record<string, string>): void {
  changeQuery({ ...changes, cursor: undefined });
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
          options={[["", t.any], ...RUN_STATUSES.map((each) => [each, term(each)] as const)]}
          onChange={(chosen) => filter({ status: chosen })}
        />
        <Select
          label={common.goal}
          value={goal ?? ""}
          options={[["", t.any], ...goalIds.map((id) => [id, id] as const)]}
          onChange={(chosen) => filter({ goal: chosen })}
        />
        <Field label={runWords.requester}>
          <input
            type="search"
            placeholder={t.wholeName}
            value={requester ?? ""}
            onChange={(event) => filter({ requester: event.target.value })}
          />
        </Field>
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
              {(cursor || next) && <Pager cursor={cursor} next={next} />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Pager({ cursor, next }: { cursor: string | undefined; next: string | undefined }): ReactNode {
  function turnTo(place: string | undefined): void {
    changeQuery({ cursor: place }, "push");
    window.scrollTo(0, 0);
  }
  return (
    <div className="row centred">
      <Button disabled={!cursor} onClick={() => turnTo(undefined)}>
        <ChevronsLeft /> {t.newest}
      </Button>
      <Button disabled={!next} onClick={() => turnTo(next)}>
        {t.older} <ChevronRight />
      </Button>
    </div>
  );
}
