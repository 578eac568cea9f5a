import { quantile } from "../statistics/quantile.js";
import type { Profile } from "./profile.js";
import { LEAST_CALLS, type Series } from "./series.js";

/** Of the latest calls. */
export interface ObservedFigures {
  calls: number;
  p50Ms: number | undefined;
  p95Ms: number | undefined;
  cost: number | undefined;
  success: number;
}

export interface CapabilityEstimate extends ObservedFigures {
  capabilityId: string;
  agentId: string | undefined;
  /** Whether there have been enough calls for plans to go by them. */
  established: boolean;
  lastCallAt: string;
  /** `fromHour` is in UTC. */
  periods: (ObservedFigures & { fromHour: number })[];
}

export function meanOf(values: readonly number[]): number | undefined {
  return values.length === 0 ? undefined : values.reduce((sum, value) => sum + value, 0) / values.length;
}

function figuresOf({ weight, latencies, costs, attempts, failures }: Series): ObservedFigures {
  return {
    calls: Math.round(weight),
    p50Ms: quantile(latencies, 0.5),
    p95Ms: quantile(latencies, 0.95),
    cost: meanOf(costs),
    success: Math.round(1000 * (1 - failures / attempts)) / 1000,
  };
}

export function listingOf({ capabilityId, agentId, allDay, periods }: Profile): CapabilityEstimate {
  return {
    capabilityId,
    agentId,
    ...figuresOf(allDay),
    established: allDay.seen >= LEAST_CALLS,
    lastCallAt: new Date(allDay.lastAt).toISOString(),
    periods: Object.entries(periods).map(([hour, series]) => ({ fromHour: Number(hour), ...figuresOf(series) })),
  };
}
