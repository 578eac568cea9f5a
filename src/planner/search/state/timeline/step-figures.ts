import { figuresOf } from "../../figures.js";
import type { Figures, Operator } from "../../problem.js";

export const NO_FIGURES: Figures = figuresOf([], 0);

/** The figures of two sets of steps together. Both latencies count from the start of the plan. */
export function joined(a: Figures, b: Figures): Figures {
  return {
    critical: a.critical + b.critical,
    high: a.high + b.high,
    medium: a.medium + b.medium,
    confidence: Math.min(a.confidence, b.confidence),
    unverified: a.unverified + b.unverified,
    reliabilityBand: Math.max(a.reliabilityBand, b.reliabilityBand),
    soft: a.soft + b.soft,
    latency: Math.max(a.latency, b.latency),
    work: a.work + b.work,
    cost: a.cost + b.cost,
    modelCalls: a.modelCalls + b.modelCalls,
    steps: a.steps + b.steps,
  };
}

export function withStep(figures: Figures, operator: Operator, end: number): Figures {
  return joined(figures, figuresOf([operator], end));
}

/** Each figure at the worse of two lower bounds on one plan. */
export function tighter(a: Figures, b: Figures): Figures {
  const figures = { ...a };
  for (const name of Object.keys(a) as (keyof Figures)[]) figures[name] = Math.max(a[name], b[name]);
  figures.confidence = Math.min(a.confidence, b.confidence);
  return figures;
}
