import type { ReactNode } from "react";
import { api } from "../../api/client.js";
import { useResource } from "../../api/use-resource.js";
import { changeQuery, choiceIn, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { phrases } from "../../text/phrases.js";
import { Segments } from "../../ui/controls.js";
import { Page } from "../../ui/page.js";
import { Loaded } from "../../ui/states.js";
import { PERIOD_NAMES, type PeriodName, queryOf } from "./period.js";
import { PlanningMetrics } from "./planning-metrics.js";
import { ProcessMap } from "./process-map.js";
import { TaskQuality } from "./task-quality.js";

const VIEWS = ["tasks", "planning", "process"] as const;

const t = phrases({
  lead: ["How tasks have gone, and where to look first.", "Como as tarefas têm ido, e onde olhar primeiro."],
  view: ["View", "Visão"],
  tasks: ["Tasks", "Tarefas"],
  planning: ["Planning and safety", "Planejamento e segurança"],
  process: ["Process map", "Processo"],
  period: ["Period", "Período"],
  day: ["24 hours", "24 horas"],
  week: ["7 days", "7 dias"],
  month: ["30 days", "30 dias"],
  year: ["1 year", "1 ano"],
});

export default function QualityPage(): ReactNode {
  const { query } = useRoute();
  const view = choiceIn(VIEWS, query.get("view")) ?? "tasks";
  const period = choiceIn(PERIOD_NAMES, query.get("period")) ?? "month";
  const periods = (
    <Segments
      label={t.period}
      value={period}
      options={PERIOD_NAMES.map((each) => [each, t[each]])}
      onChange={(chosen) => changeQuery({ period: chosen })}
    />
  );
  return (
    <Page title={sectionNames.quality} lead={t.lead} actions={periods}>
      <Segments
        label={t.view}
        value={view}
        options={VIEWS.map((each) => [each, t[each]])}
        onChange={(chosen) => changeQuery({ view: chosen })}
      />
      {view === "tasks" && <TaskQuality key={period} period={period} />}
      {view === "planning" && <Planning key={period} period={period} />}
      {view === "process" && <Process period={period} />}
    </Page>
  );
}

function Planning({ period }: { period: PeriodName }): ReactNode {
  const metrics = useResource(period, () => api.metrics(queryOf(period)));
  return <Loaded resource={metrics}>{(loaded) => <PlanningMetrics metrics={loaded} period={period} />}</Loaded>;
}

function Process({ period }: { period: PeriodName }): ReactNode {
  const mining = useResource(period, () => api.learn.mine({ since: queryOf(period).since }));
  return <Loaded resource={mining}>{(loaded) => <ProcessMap mining={loaded} />}</Loaded>;
}
