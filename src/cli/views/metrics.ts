import type { Metrics } from "../../audit/metrics.js";
import { durationIfAny, instant, percent } from "../terminal/figures.js";
import { headedTable, section } from "../terminal/layout.js";
import type { Text } from "../terminal/text.js";
import { outlineView } from "./outline.js";

type Series = NonNullable<Metrics["series"]>;

const HEADINGS = ["", "runs", "success", "replanned", "planning p95", "safety findings", "corrupt"];

function seriesRow({ start, runs, planning, safety, corruptRuns }: Series[number]): Text[] {
  const findings = Object.values(safety).reduce((sum, count) => sum + count, 0);
  return [
    instant(start),
    String(runs),
    percent(planning.successRate),
    percent(planning.replanningRate),
    durationIfAny(planning.generationLatencyMs.p95),
    String(findings),
    String(corruptRuns),
  ];
}

export function metricsView({ series = [], ...whole }: Metrics): Text[] {
  const overTime = series.length === 0 ? [] : headedTable(HEADINGS, series.map(seriesRow), [1, 2, 3, 4, 5, 6]);
  return [...outlineView(whole), ...section("Over time", overTime)];
}
