import type { ReactNode } from "react";
import type { Plan, PlanningResult } from "../../../../src/client/index.js";
import { common } from "../../text/common.js";
import { duration, listed, number, percent } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Bullets, Stats } from "../../ui/lists.js";
import { Notice } from "../../ui/notice.js";
import { Card } from "../../ui/page.js";
import { Comparison } from "./comparison.js";
import { PlanGraph } from "./plan-graph.js";
import { Timeline } from "./timeline.js";
import { TradeOffs } from "./trade-offs.js";

const t = phrases({
  chosen: ["Chosen plan", "Plano escolhido"],
  forItem: ["For each item", "Para cada item"],
  forRefused: ["For an item that is refused", "Para um item recusado"],
  timeline: ["Timeline", "Linha do tempo"],
  why: ["Why this plan", "Por que este plano"],
  rejected: ["What was rejected, and why", "O que foi rejeitado, e por quê"],
  noneRejected: ["Nothing was ruled out.", "Nada foi descartado."],
  warnings: ["Warnings", "Avisos"],
  confirmation: ["Confirmation", "Confirmação"],
  none: ["None", "Nenhuma"],
  needed: ["Needed", "Necessária"],
  optimal: ["Proved optimal", "Comprovadamente ótimo"],
  best: ["The best found in time", "O melhor achado no prazo"],
  assumes: [(when: string) => `It assumes that ${when}.`, (when: string) => `Ele supõe que ${when}.`],
});

function confirmers(plan: Plan): string {
  const steps = [...plan.steps, ...(plan.each?.item.steps ?? [])];
  const roles = new Set(steps.flatMap((step) => step.confirmations ?? []).filter(Boolean));
  if (roles.size > 0) return listed([...roles]);
  return plan.requiresConfirmation ? t.needed : t.none;
}

/** With `down`, a step can be marked as down from the diagram. */
export function PlanningView({ result, down }: { result: PlanningResult; down?: readonly string[] }): ReactNode {
  const { selectedPlan: plan, explanation, warnings, rejectedReasons, search } = result;
  const rejections = [...rejectedReasons, ...(result.rejectedPlans ?? []).flatMap(({ reasons }) => reasons)];
  if (plan === undefined) {
    return (
      <Notice tone="warning" title={term(result.status)}>
        <Bullets items={[...explanation.reasons, ...rejections, ...warnings]} />
      </Notice>
    );
  }
  return (
    <>
      {warnings.length > 0 && (
        <Notice tone="warning" title={t.warnings}>
          <Bullets items={warnings} />
        </Notice>
      )}
      <Card flush title={t.chosen} aside={`${search.optimal ? t.optimal : t.best} · ${term(plan.objective)}`}>
        <Stats
          entries={[
            [common.latency, duration(plan.estimate.latencyMs)],
            [common.cost, number(plan.estimate.cost)],
            [common.confidence, percent(plan.estimate.confidence)],
            [common.risk, term(plan.riskLevel)],
            [common.steps, number(plan.steps.length)],
            [t.confirmation, confirmers(plan)],
          ]}
        />
        <PlanGraph plan={plan} down={down} />
      </Card>
      <ItemPlan title={t.forItem} plan={plan.each?.item} down={down} />
      <ItemPlan title={t.forRefused} plan={plan.each?.otherwise} down={down} />
      <div className="columns">
        <Card title={t.timeline}>
          <Timeline plan={plan} />
        </Card>
        <Card title={t.why}>
          <Bullets items={[...explanation.reasons, ...plan.branches.map(({ expression }) => t.assumes(expression))]} />
        </Card>
        <Comparison explanation={explanation} />
        <TradeOffs result={result} selected={plan} />
      </div>
      <Card title={t.rejected}>
        {rejections.length === 0 ? <p className="muted">{t.noneRejected}</p> : <Bullets items={rejections} />}
      </Card>
    </>
  );
}

function ItemPlan(props: { title: string; plan: Plan | undefined; down: readonly string[] | undefined }): ReactNode {
  if (props.plan === undefined) return null;
  return (
    <Card flush title={props.title}>
      <PlanGraph plan={props.plan} down={props.down} />
    </Card>
  );
}
