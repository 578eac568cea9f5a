import type { Catalog } from "../../model/catalog.js";
import type { ObservedEstimate } from "../../model/planning.js";
import { quantile } from "../statistics/quantile.js";
import { wilsonInterval, Z_99 } from "../statistics/wilson.js";
import { meanOf } from "./listing.js";
import { type Profile, readingAt } from "./profile.js";
import { mayFade } from "./reach.js";
import { freshness, LEAST_CALLS, type Series, WINDOW } from "./series.js";

/** A smaller change is not worth a new plan. */
const NOTABLE_RATIO = 1.2;
const NOTABLE_MS = 5;

export interface Figures {
  latencyMs: number;
  cost: number;
  reliability: number;
}

export interface Blend {
  declared: Figures;
  blended: Figures;
  basis: string;
}

/** The declared figures, moved toward the observed ones as far as the calls warrant. Nothing before enough calls. */
export function blendOf(catalog: Catalog, profile: Profile, at: number): Blend | undefined {
  const declared = declaredFor(catalog, profile);
  if (declared === undefined || profile.allDay.seen < LEAST_CALLS) return undefined;
  // Going by a kinder time of day would be a trial too.
  const fades = mayFade(catalog, profile.capabilityId);
  const { series, now, hours } = fades ? readingAt(profile, at) : { series: profile.allDay, now: at, hours: undefined };
  const calls = series.weight * (fades ? freshness(series, now) : 1);
  const toward = (from: number, observed = from): number => from + (observed - from) * (calls / WINDOW);

  const median = quantile(series.latencies, 0.5);
  const blended = {
    latencyMs: Math.max(Math.min(1, declared.latencyMs), twoDigits(Math.round(toward(declared.latencyMs, median)))),
    cost: twoDigits(toward(declared.cost, meanOf(series.costs))),
    reliability: Math.round(toward(declared.reliability, supported(declared.reliability, series)) * 1000) / 1000,
  };
  const parts = [
    `n=${Math.ceil(calls)}`,
    median !== undefined && `p50=${median} ms, p95=${quantile(series.latencies, 0.95)} ms`,
    series.failures >= 0.5 && `ok=${Math.round(100 * (1 - series.failures / series.attempts))}%`,
    hours,
  ];
  return { declared, blended, basis: parts.filter(Boolean).join(", ") };
}

/**
 * What plans are to use. The estimate in use is returned itself until a figure has moved notably
 * from it, so that noise neither empties the plan cache nor flips a plan.
 */
export function estimateOf(
  { capabilityId, agentId }: Profile,
  { declared, blended, basis }: Blend,
  inUse: ObservedEstimate | undefined,
): ObservedEstimate | undefined {
  const changes = notableChanges(declared, blended);
  if (Object.keys(changes).length === 0) return undefined;
  if (inUse !== undefined && Object.keys(notableChanges({ ...declared, ...inUse }, blended)).length === 0) return inUse;
  return { capabilityId, ...(agentId === undefined ? {} : { agentId }), ...changes, basis };
}

function notableChanges(from: Figures, to: Figures): Partial<Figures> {
  const apart = (a: number, b: number): boolean => Math.max(a, b) > NOTABLE_RATIO * Math.min(a, b);
  const band = (reliability: number): number => Number(reliability < 0.99) + Number(reliability < 0.9);
  const changes: Partial<Figures> = {};
  if (apart(from.latencyMs, to.latencyMs) && Math.abs(from.latencyMs - to.latencyMs) > NOTABLE_MS) {
    changes.latencyMs = to.latencyMs;
  }
  if (apart(from.cost, to.cost)) changes.cost = to.cost;
  if (band(from.reliability) !== band(to.reliability) || Math.abs(from.reliability - to.reliability) > 0.1) {
    changes.reliability = to.reliability;
  }
  return changes;
}

/** Reliability outranks latency, so one unlucky call must not move it: it goes only as far as the calls prove. */
function supported(declared: number, { attempts, failures }: Series): number {
  const { low, high } = wilsonInterval(attempts - failures, attempts, Z_99);
  return Math.min(high, Math.max(low, declared));
}

function declaredFor(catalog: Catalog, { capabilityId, agentId, version }: Profile): Figures | undefined {
  const capability = catalog.capabilities.get(capabilityId);
  if (capability?.version !== version) return undefined;
  const agent = agentId === undefined ? undefined : catalog.agents.get(agentId);
  const { latencyMs, queueMs, networkMs, modelMs, cost, reliability } = capability;
  return {
    latencyMs: latencyMs + queueMs + networkMs + modelMs + (agent?.latencyMs ?? 0),
    cost: cost + (agent?.cost ?? 0),
    reliability,
  };
}

function twoDigits(value: number): number {
  return Number(value.toPrecision(2));
}
