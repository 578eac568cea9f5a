import { DAY_MS } from "../../model/interval.js";
import { type Period, readCounter, type TaskMemory } from "../events/memory.js";
import { piecesOf } from "./days.js";
import { type CapabilityFigures, capabilityFiguresOf, type Figures, figuresOf } from "./figures.js";
import type { Series, SeriesPoint } from "./series.js";
import { type Tally, Totals } from "./totals.js";

export interface LearningReport extends Figures {
  tenant: string;
  /** Most used first, in all three. */
  capabilities: CapabilityFigures[];
  domains: (Figures & { id: string })[];
  interfaces: (Figures & { id: string })[];
  /** Events that `record` was given and could not keep, since the tenant began. */
  dropped: { overflowed: number; invalid: number };
  series?: SeriesPoint[];
}

function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : 1;
}

function listed(tallies: ReadonlyMap<string, Tally>): (Figures & { id: string })[] {
  return [...tallies]
    .map(([id, tally]) => ({ id, ...figuresOf(tally) }))
    .sort((a, b) => b.tasks - a.tasks || byId(a, b));
}

export async function report(
  memory: TaskMemory,
  period: Period,
  now: number,
  series?: Series,
): Promise<LearningReport> {
  const { store, tenant } = memory;
  const totals = new Totals();
  for await (const piece of piecesOf(memory, period, series?.pieceMs ?? DAY_MS, now)) {
    totals.merge(piece.totals);
    series?.add(piece.start, piece.totals);
  }
  return {
    tenant,
    ...figuresOf(totals.tally("tenant", "")),
    capabilities: [...totals.by.capability]
      .map(([id, tally]) => capabilityFiguresOf(id, tally))
      .sort((a, b) => b.invocations - a.invocations || byId(a, b)),
    domains: listed(totals.by.domain),
    interfaces: listed(totals.by.interface),
    dropped: {
      overflowed: await readCounter(store.tables, tenant, "overflowed"),
      invalid: await readCounter(store.tables, tenant, "invalid"),
    },
    ...(series && { series: series.points() }),
  };
}
