import type { ReactNode } from "react";
import type { Plan, PlanStep } from "../../../../src/client/index.js";
import { duration } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { useFirst } from "../../ui/lists.js";

const t = phrases({
  startsAt: [(at: string) => `starts at ${at}`, (at: string) => `começa em ${at}`],
});

export function Timeline({ plan }: { plan: Plan }): ReactNode {
  const { shown, more } = useFirst(
    plan.steps.toSorted((a, b) => a.startMs - b.startMs),
    20,
  );
  const endMs = Math.max(1, ...plan.steps.map((step) => step.startMs + step.latencyMs));
  const along = (ms: number): string => `${(ms / endMs) * 100}%`;
  function toneOf(step: PlanStep): string {
    if (step.effect !== "read") return "warning";
    return plan.criticalPath.includes(step.id) ? "accent" : "neutral";
  }
  return (
    <>
      <div className="timeline">
        {shown.map((step) => (
          <div key={step.id} className="lane">
            <span className="clipped" title={step.capabilityId}>
              {step.capabilityId}
            </span>
            <span className="track" role="img" aria-label={t.startsAt(duration(step.startMs))}>
              <i className={toneOf(step)} style={{ left: along(step.startMs), width: along(step.latencyMs) }} />
            </span>
            <span className="figure muted">{duration(step.latencyMs)}</span>
          </div>
        ))}
        <div className="lane" aria-hidden="true">
          <span />
          <small className="axis">
            <span>0</span>
            <span>{duration(endMs)}</span>
          </small>
        </div>
      </div>
      {more}
    </>
  );
}
