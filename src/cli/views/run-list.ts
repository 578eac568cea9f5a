import type { RunSummary } from "../../model/run.js";
import { instant } from "../terminal/figures.js";
import { headedTable } from "../terminal/layout.js";
import { shellWord } from "../terminal/shell.js";
import { dim, type Text } from "../terminal/text.js";
import { statusText } from "./run.js";

export function runListView({ runs, next }: { runs: readonly RunSummary[]; next?: string }): Text[] {
  if (runs.length === 0) return ["No runs."];
  const rows = runs.map((run) => [
    run.runId,
    run.goalId ?? "",
    statusText(run.status),
    run.user,
    instant(run.createdAt),
  ]);
  return [
    ...headedTable(["Run", "Goal", "Status", "Asked by", "Started"], rows),
    ...(next === undefined ? [] : ["", dim(`There are more. Add: --cursor ${shellWord(next)}`)]),
  ];
}
