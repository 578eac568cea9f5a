import type { ReactNode } from "react";
import type { Metrics } from "../../../../src/client/index.js";
import { hrefOf } from "../../app/router.js";
import { number, visible } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Pairs } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";
import { Card } from "../../ui/page.js";
import { Empty } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import type { PeriodName } from "./period.js";
import {
  PLANNING_MEASURES,
  type RunFigures,
  runMeasureNames,
  SAFETY_MEASURES,
  SAVING_MEASURES,
} from "./run-measures.js";
import { named, Trends } from "./trends.js";

const t = phrases({
  empty: ["No runs in this period", "Nenhuma execução neste período"],
  safety: ["Safety", "Segurança"],
  mustBeZero: [
    "Counted from the journal. Each must be zero.",
    "Contagens da trilha de auditoria. Todas devem ser zero.",
  ],
  corrupt: [
    (count: number) => `Runs left out because their record is damaged: ${number(count)}.`,
    (count: number) => `Execuções omitidas por registro danificado: ${number(count)}.`,
  ],
  findings: ["Safety findings", "Achados de segurança"],
  run: ["Run", "Execução"],
  finding: ["Finding", "Achado"],
  planning: ["Planning", "Planejamento"],
  savings: ["What planning saved", "O que o planejamento poupou"],
  againstRunnerUp: [
    "Cost and time are estimates, below zero where a slower or dearer plan was preferred.",
    "Custo e tempo são estimativas, abaixo de zero quando se preferiu um plano mais lento ou mais caro.",
  ],
  byStatus: ["Runs by status", "Execuções por situação"],
  invalidations: ["Why plans were invalidated", "Por que planos foram invalidados"],
  noneFell: ["No plan was invalidated.", "Nenhum plano foi invalidado."],
});

function counts(byName: Partial<Record<string, number>>): [string, string][] {
  return Object.entries(byName).map(([name, count]) => [term(name), number(count)]);
}

export function PlanningMetrics({ metrics, period }: { metrics: Metrics; period: PeriodName }): ReactNode {
  const { planning, corruptRuns, findings, series = [] } = metrics;
  if (metrics.runs + corruptRuns === 0) return <Empty title={t.empty} />;
  const groups = [
    { title: t.safety, note: t.mustBeZero, measures: named(SAFETY_MEASURES, runMeasureNames) },
    { title: t.planning, measures: named(PLANNING_MEASURES, runMeasureNames) },
    { title: t.savings, note: t.againstRunnerUp, measures: named(SAVING_MEASURES, runMeasureNames) },
  ];
  return (
    <>
      {corruptRuns > 0 && <Notice tone="danger" title={t.corrupt(corruptRuns)} />}
      {findings.length > 0 && <Findings findings={findings} />}
      <Trends<RunFigures> groups={groups} whole={metrics} series={series} period={period} />
      <div className="columns">
        <Card title={t.byStatus} aside={number(metrics.runs)}>
          <Pairs className="pairs spread" entries={counts(metrics.byStatus)} />
        </Card>
        <Card title={t.invalidations} aside={number(planning.invalidations.total)}>
          <Pairs className="pairs spread" entries={counts(planning.invalidations.byReason)} />
          {planning.invalidations.total === 0 && <p className="muted">{t.noneFell}</p>}
        </Card>
      </div>
    </>
  );
}

function Findings({ findings }: Pick<Metrics, "findings">): ReactNode {
  const auditOf = (runId: string): string => hrefOf("runs", runId, new URLSearchParams({ view: "audit" }));
  const describe = ({ count, message }: Metrics["findings"][number]): ReactNode => (
    <>
      {runMeasureNames[count]}
      <small className="block">{visible(message)}</small>
    </>
  );
  return (
    <Card flush title={t.findings}>
      <Table
        pageSize={5}
        rows={findings}
        keyOf={(finding) => findings.indexOf(finding)}
        columns={[
          { title: t.finding, kind: "prose", cell: describe },
          { title: t.run, kind: "prose", cell: ({ runId }) => <a href={auditOf(runId)}>{runId}</a> },
        ]}
      />
    </Card>
  );
}
