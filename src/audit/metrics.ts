import { decodeValue } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import { keyedDigest } from "../model/digest.js";
import type { RunEvent } from "../model/events.js";
import { type Interval, startOfInterval } from "../model/interval.js";
import type { RunSummary } from "../model/run.js";
import { chainBreaks } from "../store/chain.js";
import type { UncheckedRun } from "../store/journal-reader.js";
import type { Store } from "../store/store.js";
import { ParsedDocuments } from "./metrics/documents.js";
import { figuresOf, type RunFigures } from "./metrics/run-figures.js";
import { type RunMetrics, Totals } from "./metrics/totals.js";
import { checkSafety, type SafetyCount, type SafetyFinding } from "./safety/check-safety.js";
import type { SafetyValues } from "./safety/stale.js";

const MOST_FINDINGS = 100;

export interface PeriodMetrics extends RunMetrics {
  /** Runs left out of every figure, the safety counts too, because their record is damaged. */
  corruptRuns: number;
  safety: Record<SafetyCount, number>;
}

export interface Metrics extends PeriodMetrics {
  /** The first hundred of those counted in `safety`. */
  findings: (SafetyFinding & { runId: string })[];
  /** With `every`: the runs created in each interval that has any, oldest first. `start` is ISO 8601. */
  series?: ({ start: string } & PeriodMetrics)[];
}

/** The runs created from `since` and before `until`, in epoch milliseconds. */
export interface MetricsQuery {
  since?: number | undefined;
  until?: number | undefined;
  every?: Interval | undefined;
}

interface JudgedRun {
  figures: RunFigures;
  findings: SafetyFinding[];
}

class Period {
  private readonly totals = new Totals();
  private readonly safety: PeriodMetrics["safety"] = {
    policyBypass: 0,
    unauthorizedPlan: 0,
    unsafePlanExecution: 0,
    crossTenantPlan: 0,
    unverifiedCriticalExecution: 0,
  };
  private corruptRuns = 0;

  /** Nothing stands for a run whose record is damaged. */
  add(run: JudgedRun | undefined): void {
    if (run === undefined) this.corruptRuns += 1;
    else this.totals.add(run.figures);
    for (const { count } of run?.findings ?? []) this.safety[count] += 1;
  }

  result(): PeriodMetrics {
    return { ...this.totals.result(), corruptRuns: this.corruptRuns, safety: this.safety };
  }
}

/** One tenant's metrics, in one pass over its journal. */
export async function metrics(store: Store, tenant: string, query: MetricsQuery = {}): Promise<Metrics> {
  const { since, until, every } = query;
  const documents = new ParsedDocuments(store, tenant);
  const whole = new Period();
  const intervals = new Map<number, Period>();
  const findings: Metrics["findings"] = [];
  for await (const run of store.journal.runs({ tenant, since, until })) {
    const { runId, createdAt } = run.summary;
    const judged = await judgeRun(store, run, documents);
    // A request that was denied before it had a plan is a decision, and no run to measure.
    if (judged?.findings.length === 0 && judged.figures.firstPlan === undefined) continue;
    whole.add(judged);
    for (const finding of judged?.findings.slice(0, MOST_FINDINGS - findings.length) ?? []) {
      findings.push({ runId, ...finding });
    }
    if (every === undefined) continue;
    const start = startOfInterval(Date.parse(createdAt), every);
    const interval = intervals.get(start) ?? new Period();
    intervals.set(start, interval);
    interval.add(judged);
  }
  return { ...whole.result(), findings, ...(every && { series: seriesOf(intervals) }) };
}

function seriesOf(intervals: ReadonlyMap<number, Period>): Metrics["series"] {
  return [...intervals]
    .sort(([a], [b]) => a - b)
    .map(([start, interval]) => ({ start: new Date(start).toISOString(), ...interval.result() }));
}

async function judgeRun(store: Store, run: UncheckedRun, documents: ParsedDocuments): Promise<JudgedRun | undefined> {
  if (chainBreaks(run.summary, run.events, run.head).length > 0) return undefined;
  const events = run.events.map((row): RunEvent => JSON.parse(row.body));
  try {
    return {
      figures: await figuresOf(events, documents),
      findings: await checkSafety(run.summary.tenant, events, documents, valuesOf(store, run.summary, documents)),
    };
  } catch (error) {
    if (error instanceof RumoError && error.code === "JOURNAL_CORRUPT") return undefined;
    throw error;
  }
}

function valuesOf(store: Store, { tenant, runId }: RunSummary, documents: ParsedDocuments): SafetyValues {
  return {
    capability: (catalog, capabilityId) => documents.capability(catalog, capabilityId),
    async load() {
      const stored = await store.load({ tenant, runId });
      if (stored?.secret === undefined) return undefined;
      return (ref) => {
        const text = stored.values.get(ref);
        if (text === undefined || keyedDigest(stored.secret ?? "", text) !== ref) {
          throw new RumoError("conflict", "JOURNAL_CORRUPT", `The value ${ref} is missing or altered.`);
        }
        return decodeValue(text);
      };
    },
  };
}
