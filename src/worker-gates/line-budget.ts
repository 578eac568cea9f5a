import { RumoError } from "../model/diagnostic.js";

export interface LineThresholds {
  watch: number;
  extract: number;
  critical: number;
}

export const DEFAULT_THRESHOLDS: LineThresholds = { watch: 1000, extract: 1400, critical: 2000 };
const PHASES = ["watch", "extract", "critical"] as const;

export interface LineBudget {
  recommendation: "ok" | "watch" | "extract";
  thresholds: LineThresholds;
  /** Cumulative: a file above `critical` counts in all three. */
  totals: { scanned: number; aboveWatch: number; aboveExtract: number; aboveCritical: number };
  /** The files above `watch`, largest first. */
  rows: { path: string; lines: number; phase: (typeof PHASES)[number]; overBy: number; riskFlags: string[] }[];
  blockers: string[];
  risks: string[];
  dispatchAllowed: false;
}

export function thresholdsOf(given: Partial<LineThresholds>): LineThresholds {
  const thresholds = { ...DEFAULT_THRESHOLDS };
  for (const phase of PHASES) {
    const lines = given[phase] ?? DEFAULT_THRESHOLDS[phase];
    if (!Number.isInteger(lines) || lines < 0) {
      throw new RumoError("invalid", "INVALID_OPTION", `"${phase}" must be a whole number of lines.`);
    }
    thresholds[phase] = lines;
  }
  if (thresholds.watch <= thresholds.extract && thresholds.extract <= thresholds.critical) return thresholds;
  const values = PHASES.map((phase) => `${phase} ${thresholds[phase]}`).join(", ");
  throw new RumoError(
    "invalid",
    "INVALID_OPTION",
    `The thresholds must rise from watch to critical, but are ${values}.`,
  );
}

export function judgeLineBudget(
  files: readonly { path: string; lines: number }[],
  thresholds: LineThresholds,
): LineBudget {
  const rows = files
    .flatMap(({ path, lines }) => {
      const passed = PHASES.filter((phase) => lines > thresholds[phase]);
      const phase = passed.at(-1);
      if (phase === undefined) return [];
      return { path, lines, phase, overBy: lines - thresholds.watch, riskFlags: passed.map((each) => `above-${each}`) };
    })
    .sort((a, b) => b.lines - a.lines || (a.path < b.path ? -1 : 1));
  const above = (phase: keyof LineThresholds): number => rows.filter((row) => row.lines > thresholds[phase]).length;
  const milder = above("watch") > 0 ? "watch" : "ok";
  return {
    recommendation: above("extract") > 0 ? "extract" : milder,
    thresholds,
    totals: {
      scanned: files.length,
      aboveWatch: above("watch"),
      aboveExtract: above("extract"),
      aboveCritical: above("critical"),
    },
    rows,
    blockers: above("critical") > 0 ? ["files-above-critical"] : [],
    risks: (["watch", "extract"] as const).filter((phase) => above(phase) > 0).map((phase) => `files-above-${phase}`),
    dispatchAllowed: false,
  };
}
