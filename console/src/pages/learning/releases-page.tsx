import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import type { Release } from "../../api/learning.js";
import { useResource } from "../../api/use-resource.js";
import { hrefOf } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { common } from "../../text/common.js";
import { NOTHING, percent } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status } from "../../ui/badge.js";
import { Page } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { artifactInWords } from "./artifact.js";

const POLL_MS = 10_000;

const t = phrases({
  lead: [
    "Approved suggestions, tried in shadow mode and then on a growing share of tasks.",
    "Sugestões aprovadas, testadas em modo sombra e depois numa parcela crescente das tarefas.",
  ],
  release: ["Release", "Versão"],
  share: ["Share of tasks", "Parcela das tarefas"],
  verdict: ["Verdict", "Veredito"],
  author: ["Released by", "Lançada por"],
  empty: ["Nothing has been released", "Nada foi lançado"],
  howTo: ["Approve a suggestion, and then release it.", "Aprove uma sugestão, e depois lance-a."],
});

function columns(): Column<Release>[] {
  const name = ({ releaseId, artifact }: Release): ReactNode => (
    <>
      <a href={hrefOf("releases", releaseId)}>{artifactInWords(artifact)}</a>
      <small className="block">{releaseId}</small>
    </>
  );
  return [
    { title: t.release, kind: "prose", cell: name },
    { title: common.status, cell: ({ status }) => <Status value={status} /> },
    { title: t.share, kind: "figure minor", cell: (release) => percent(release.percent / 100) },
    { title: t.verdict, kind: "minor", cell: ({ trial }) => (trial ? term(trial.verdict) : NOTHING) },
    { title: t.author, kind: "minor", cell: ({ author }) => author },
  ];
}

export default function ReleasesPage(): ReactNode {
  const releases = useResource("releases", async () => (await api.learn.releases()).releases, POLL_MS);
  return (
    <Page title={sectionNames.releases} lead={t.lead}>
      <Loaded resource={releases}>
        {(rows) => {
          if (rows.length === 0) return <Empty title={t.empty}>{t.howTo}</Empty>;
          return (
            <div className="card">
              <Table rows={rows} keyOf={({ releaseId }) => releaseId} columns={columns()} />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
