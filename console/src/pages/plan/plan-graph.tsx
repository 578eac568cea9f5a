import { PowerOff } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { Plan, PlanStep } from "../../../../src/client/index.js";
import { changeQuery } from "../../app/router.js";
import { directDependencies } from "../../graph/dependencies.js";
import { Diagram, type DiagramEdge } from "../../graph/diagram.js";
import { common } from "../../text/common.js";
import { duration, number, percent } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { term } from "../../text/terms.js";
import { Status } from "../../ui/badge.js";
import { Button } from "../../ui/controls.js";
import { Names, Pairs } from "../../ui/lists.js";
import { Empty } from "../../ui/states.js";

const t = phrases({
  critical: ["Critical path", "Caminho crítico"],
  write: ["Changes something", "Altera algo"],
  verifies: ["Verifies", "Verifica"],
  takes: ["Takes", "Recebe"],
  agent: ["Agent", "Agente"],
  basis: ["Figures from", "Origem dos números"],
  markDown: ["Plan without it", "Planejar sem ela"],
  noSteps: ["The goal holds already, so there is nothing to do.", "A meta já vale, então não há o que fazer."],
});

function captionOf(step: PlanStep): string {
  if (step.effect !== "read") return term(step.effect);
  return step.verifies === undefined ? duration(step.latencyMs) : `${t.verifies} · ${duration(step.latencyMs)}`;
}

function edgesOf({ steps, criticalPath }: Plan): DiagramEdge[] {
  const next = new Map(criticalPath.map((id, index) => [id, criticalPath[index + 1]]));
  const ordered = steps.map(({ id, dependsOn, waitsFor = [] }) => ({ id, dependsOn: [...dependsOn, ...waitsFor] }));
  return directDependencies(ordered).map((edge) => ({
    ...edge,
    className: next.get(edge.from) === edge.to ? "critical" : undefined,
  }));
}

export function PlanGraph({ plan, down }: { plan: Plan; down: readonly string[] | undefined }): ReactNode {
  const [selected, setSelected] = useState<string>();
  const edges = useMemo(() => edgesOf(plan), [plan]);
  if (plan.steps.length === 0) return <Empty title={t.noSteps} />;

  const critical = new Set(plan.criticalPath);
  const nodes = plan.steps.map((step) => ({
    id: step.id,
    title: step.capabilityId,
    caption: captionOf(step),
    className: `${critical.has(step.id) ? "critical" : ""} ${step.effect === "read" ? "" : "writes"}`,
  }));
  const legend = (
    <>
      <span className="key accent">{t.critical}</span>
      <span className="key warning">{t.write}</span>
    </>
  );
  const step = plan.steps.find(({ id }) => id === selected);
  return (
    <>
      <Diagram nodes={nodes} edges={edges} legend={legend} selected={selected} onSelect={setSelected} />
      {step && <StepDetails step={step} down={down} />}
    </>
  );
}

function StepDetails({ step, down }: { step: PlanStep; down: readonly string[] | undefined }): ReactNode {
  return (
    <div className="padded ruled stack">
      <div className="row">
        <h3>{step.capabilityId}</h3>
        <Status value={step.effect} />
        <span className="grow" />
        {down && step.reuses === undefined && (
          <Button onClick={() => changeQuery({ down: [...down, step.capabilityId] })}>
            <PowerOff /> {t.markDown}
          </Button>
        )}
      </div>
      <Pairs
        className="facts"
        entries={[
          [common.latency, duration(step.latencyMs)],
          [common.cost, number(step.cost)],
          [common.confidence, percent(step.confidence)],
          [common.risk, term(step.risk)],
          [t.takes, <Names key="takes" of={step.bindings.map(({ name }) => name)} />],
          [t.agent, step.agentId],
          [t.basis, step.basis],
        ]}
      />
    </div>
  );
}
