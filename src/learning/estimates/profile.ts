import type { FinishedCall } from "../../engines/advice.js";
import { DAY_MS } from "../../model/interval.js";
import { addSample, emptySeries, LEAST_CALLS, type Series } from "./series.js";

export const PROFILE_FORMAT = 1;
const PERIOD_HOURS = 4;
const PERIOD_MS = PERIOD_HOURS * 3_600_000;

/** All that one tenant has seen of one capability, as performed by one agent or by none. */
export interface Profile {
  format: number;
  capabilityId: string;
  agentId?: string | undefined;
  version: string;
  allDay: Series;
  /** By the first hour, in UTC, of a period of the day. */
  periods: Record<string, Series>;
}

/** A series, with the time on its own clock. */
export interface Reading {
  series: Series;
  now: number;
  hours?: string;
}

/** Calls to another version of a capability say nothing about this one. */
export function withCalls(
  stored: Profile | undefined,
  calls: readonly FinishedCall[],
  fades: boolean,
): Profile | undefined {
  let profile = structuredClone(stored);
  for (const call of calls) {
    const { capabilityId, agentId, version } = call;
    if (profile?.version !== version) {
      profile = { format: PROFILE_FORMAT, capabilityId, agentId, version, allDay: emptySeries(), periods: {} };
    }
    addSample(profile.allDay, call, fades);
    const { hour, clock } = periodOf(call.at);
    profile.periods[hour] ??= emptySeries();
    addSample(profile.periods[hour], { ...call, at: clock }, fades);
  }
  return profile;
}

/** This time of day's own figures where there are enough of them, and otherwise the whole day's. */
export function readingAt(profile: Profile, now: number): Reading {
  const { hour, clock } = periodOf(now);
  const series = profile.periods[hour];
  if (series === undefined || series.seen < LEAST_CALLS) return { series: profile.allDay, now };
  const isAllThereIs = Object.keys(profile.periods).length === 1;
  return { series, now: clock, hours: isAllThereIs ? undefined : `${hour}-${hour + PERIOD_HOURS}h UTC` };
}

/** A period's clock runs only during that period, so its figures do not fade overnight. */
function periodOf(at: number): { hour: number; clock: number } {
  return {
    hour: Math.floor((at % DAY_MS) / PERIOD_MS) * PERIOD_HOURS,
    clock: Math.floor(at / DAY_MS) * PERIOD_MS + (at % PERIOD_MS),
  };
}
