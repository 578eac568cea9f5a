import type { ReactNode } from "react";
import type { JournalEvent, Run } from "../../../../src/client/index.js";
import { hasEnded } from "../../../../src/model/run.js";
import { api } from "../../api/client.js";
import { useAction } from "../../api/use-action.js";
import { useResource } from "../../api/use-resource.js";
import { useMe } from "../../app/me.js";
import { language } from "../../app/preferences.js";
import { changeQuery, choiceIn, hrefOf, useRoute } from "../../app/router.js";
import { sectionNames } from "../../app/sections.js";
import { common } from "../../text/common.js";
import { duration, number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status } from "../../ui/badge.js";
import { Segments } from "../../ui/controls.js";
import { Stats, Time, Values } from "../../ui/lists.js";
import { Page } from "../../ui/page.js";
import { Reasoned } from "../../ui/reasoned.js";
import { Loaded, Problem } from "../../ui/states.js";
import { Decisions } from "../inbox/decisions.js";
import { AuditTrail } from "./audit-trail.js";
import { Outcome, wasDeniedUnplanned } from "./outcome.js";
import { Progress } from "./progress.js";
import { Rationale } from "./rationale.js";
import { useLiveRun } from "./use-live-run.js";
import { runWords } from "./words.js";

const VIEWS = ["progress", "why", "audit"] as const;

const t = phrases({
  view: ["View", "Visão"],
  input: ["Input", "Entrada"],
  progress: ["Progress", "Andamento"],
  why: ["Why this plan", "Por que este plano"],
  audit: ["Audit trail", "Auditoria"],
  cancel: ["Cancel the run", "Cancelar a execução"],
  consequence: [
    "The run stops, and its writes are undone where they can be.",
    "A execução para, e suas gravações são desfeitas quando possível.",
  ],
});

export default function RunPage({ id }: { id: string }): ReactNode {
  const { run, events, streamError } = useLiveRun(id);
  const { can } = useMe();
  const cancelling = useAction(run.reload);
  const { data } = run;
  const lead = (
    <div className="row">
      {data && <Status value={data.status} />} <code>{id}</code>
    </div>
  );
  const cancel = data && can.act && !hasEnded(data.status) && (
    <Reasoned
      label={t.cancel}
      consequence={t.consequence}
      disabled={cancelling.isBusy}
      onConfirm={(reason) => cancelling.perform(() => api.cancel(id, { reason }))}
    />
  );
  const title = data ? (data.goalId ?? common.ownPlan) : runWords.run;
  return (
    <Page title={title} lead={lead} actions={cancel} parent={{ href: hrefOf("runs"), name: sectionNames.runs }}>
      <Problem error={cancelling.error ?? (data && streamError)} />
      <Loaded resource={run}>{(loaded) => <RunView run={loaded} events={events} onChange={run.reload} />}</Loaded>
    </Page>
  );
}

function RunView({
  run,
  events,
  onChange,
}: {
  run: Run;
  events: readonly JournalEvent[];
  onChange(): void;
}): ReactNode {
  const isPlanned = !wasDeniedUnplanned(run);
  const chosenView = choiceIn(VIEWS, useRoute().query.get("view")) ?? "progress";
  const view = isPlanned ? chosenView : "audit";
  const explanation = useResource(`${run.status} ${run.replans} ${language.get()}`, () =>
    api.explain(run.runId, { language: language.get() }),
  );
  const latency = explanation.data?.latency;
  const input = explanation.data?.input ?? {};
  const done = run.steps.filter(({ status }) => status === "COMPLETED" || status === "SKIPPED").length;
  // A run that completed needed none of the steps that a replan left behind.
  const needed = run.status === "COMPLETED" ? done : run.steps.length;
  return (
    <>
      <div className="card">
        <Stats
          entries={[
            [runWords.health, isPlanned && term(run.health)],
            [common.steps, isPlanned && `${number(done)} / ${number(needed)}`],
            [runWords.estimated, isPlanned && duration(latency?.estimatedMs)],
            [runWords.actual, isPlanned && duration(run.status === "RUNNING" ? undefined : latency?.actualMs)],
            [runWords.requester, run.user],
            [runWords.started, <Time key="started" at={run.createdAt} />],
          ]}
        />
        {Object.keys(input).length > 0 && (
          <section className="padded inputs" aria-label={t.input}>
            <Values of={input} />
          </section>
        )}
      </div>
      <Outcome run={run} />
      <div className="card padded stack">
        <Decisions run={run} onChange={onChange} />
      </div>
      {isPlanned && (
        <Segments
          label={t.view}
          value={view}
          options={VIEWS.map((each) => [each, t[each]])}
          onChange={(chosen) => changeQuery({ view: chosen })}
        />
      )}
      {view === "progress" && <Progress run={run} events={events} />}
      {view === "why" && <Loaded resource={explanation}>{(loaded) => <Rationale explanation={loaded} />}</Loaded>}
      {view === "audit" && <AuditTrail events={events} />}
    </>
  );
}
