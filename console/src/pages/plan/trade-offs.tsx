import type { ReactNode } from "react";
import type { Plan, PlanningResult } from "../../../../src/client/index.js";
import { scaleOf, ticksOver } from "../../graph/scale.js";
import { common } from "../../text/common.js";
import { duration, number } from "../../text/format.js";
import { phrases } from "../../text/phrases.js";
import { Card } from "../../ui/page.js";
import { useWidth } from "../../ui/use-width.js";

const HEIGHT = 290;
const EDGE = { top: 26, right: 28, bottom: 26, left: 40 };

const t = phrases({
  title: ["Latency and cost", "Latência e custo"],
  accent: ["Chosen", "Escolhido"],
  neutral: ["Allowed", "Permitido"],
  danger: ["Ruled out", "Descartado"],
});

interface Mark {
  latencyMs: number;
  cost: number;
  label: string;
  tone: "accent" | "neutral" | "danger";
}

/** Plans with the same figures share one mark. */
function marksOf(result: PlanningResult, selected: Plan): Mark[] {
  const marks = new Map<string, Mark>();
  function add({ estimate: { latencyMs, cost } }: Plan, tone: Mark["tone"], label = ""): void {
    const same = marks.get(`${latencyMs} ${cost}`);
    if (same === undefined) marks.set(`${latencyMs} ${cost}`, { latencyMs, cost, tone, label });
    else if (label) same.label += `, ${label}`;
  }
  const { columns } = result.explanation.comparison;
  add(selected, "accent", columns[0]);
  for (const [index, plan] of result.alternatives.entries()) add(plan, "neutral", columns[index + 1]);
  for (const { plan } of result.rejectedPlans ?? []) add(plan, "danger");
  return [...marks.values()];
}

export function TradeOffs({ result, selected }: { result: PlanningResult; selected: Plan }): ReactNode {
  const [frame, width] = useWidth();
  const marks = marksOf(result, selected);
  const latencies = ticksOver(0, 1.1 * Math.max(...marks.map((mark) => mark.latencyMs)), 3);
  const costs = ticksOver(0, 1.1 * Math.max(...marks.map((mark) => mark.cost)));
  const x = scaleOf(latencies, EDGE.left, width - EDGE.right);
  const y = scaleOf(costs, HEIGHT - EDGE.bottom, EDGE.top);
  const describe = (mark: Mark): string =>
    `${mark.label || t[mark.tone]}: ${duration(mark.latencyMs)}, ${common.cost} ${number(mark.cost)}`;
  const legend = [...new Set(marks.map(({ tone }) => tone))].map((tone) => (
    <span key={tone} className={`key ${tone}`}>
      {t[tone]}
    </span>
  ));

  return (
    <Card title={t.title} aside={legend}>
      <div ref={frame}>
        <svg className="plot" width="100%" height={HEIGHT} role="img" aria-label={marks.map(describe).join(". ")}>
          <text y={10}>{common.cost}</text>
          {costs.map((cost) => (
            <g key={cost} transform={`translate(0 ${y(cost)})`}>
              <line x1={EDGE.left} x2={width - EDGE.right} />
              <text x={EDGE.left - 8} dy={4} textAnchor="end">
                {number(cost)}
              </text>
            </g>
          ))}
          {latencies.map((ms) => (
            <text key={ms} x={x(ms)} y={HEIGHT - 6} textAnchor="middle">
              {duration(ms)}
            </text>
          ))}
          {marks.map((mark, index) => (
            <g key={describe(mark)} className={mark.tone} transform={`translate(${x(mark.latencyMs)} ${y(mark.cost)})`}>
              <title>{describe(mark)}</title>
              <circle r={6} />
              <text className="label" y={index === 0 ? 22 : -12} textAnchor="middle">
                {mark.label}
              </text>
            </g>
          ))}
        </svg>
      </div>
    </Card>
  );
}
