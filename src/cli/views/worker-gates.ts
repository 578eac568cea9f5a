import type { GateResult, WorkerOutcome } from "../../model/worker.js";
import { mendFor } from "../../policy/worker/blockers.js";
import type { Calibration } from "../../worker-gates/calibration.js";
import type { LineBudget } from "../../worker-gates/line-budget.js";
import { headedTable, section, table } from "../terminal/layout.js";
import { bold, dim, green, red, type Text } from "../terminal/text.js";

const ONLY_A_REPORT = "This is only a report: nothing was started or stopped.";

function verdict(words: string, good: boolean): Text {
  return bold(good ? green(words) : red(words));
}

const AFTERWORDS: Readonly<Record<string, string>> = {
  "dry-run": "Nothing was stored. --apply stores it.",
  written: "It is in the registry. Nothing was started or stopped.",
};

export function gateView({ decision, blockers }: GateResult<string>): Text[] {
  const mends = table(blockers.map((blocker) => [blocker, dim(mendFor(blocker))]));
  const afterword = dim(AFTERWORDS[decision] ?? ONLY_A_REPORT);
  return [verdict(decision, blockers.length === 0), ...section("Blockers", mends), "", afterword];
}

export function outcomeView(outcome: WorkerOutcome): Text[] {
  const { processState, contractDecision } = outcome;
  return [
    ...table([
      ["processState", verdict(processState, processState === "completed")],
      ["contractDecision", verdict(contractDecision, contractDecision !== "fail")],
    ]),
    ...section("Blockers", outcome.blockers),
    ...section("Touched, but not declared", outcome.unexpectedFiles),
    ...section("Declared, but not touched", outcome.missingFiles),
    ...section("Markers that failed", outcome.failedMarkers),
    ...section("To roll back", outcome.rollbackFiles),
  ];
}

export function calibrationView({ score, dimensions, recommendationCode, checks }: Calibration): Text[] {
  const mends = checks.flatMap(({ mend, capabilityIds }) =>
    mend === undefined ? [] : [[mend, " ", dim(capabilityIds?.join(", ") ?? "")]],
  );
  return [
    verdict(`${score} of 100: ${recommendationCode}`, recommendationCode.endsWith("strong")),
    ...section(
      "Dimensions",
      table(
        Object.entries(dimensions).map(([name, value]) => [name, String(value)]),
        [1],
      ),
    ),
    ...section("To mend", mends),
  ];
}

export function lineBudgetView({ recommendation, totals, thresholds, rows }: LineBudget): Text[] {
  const counted = `${totals.aboveWatch} of ${totals.scanned} files are over ${thresholds.watch} lines.`;
  const cells = rows.map(({ path, lines, phase, overBy }) => [path, String(lines), String(overBy), phase]);
  const listing = rows.length === 0 ? [] : ["", ...headedTable(["File", "Lines", "Over by", "Phase"], cells, [1, 2])];
  return [[verdict(recommendation, recommendation === "ok"), "  ", counted], ...listing];
}
