import type { AuditProblem } from "../../audit/check-run.js";
import type { AuditReport } from "../../audit/verify.js";
import { count, instant } from "../terminal/figures.js";
import { bold, dim, green, joined, red, type Text } from "../terminal/text.js";

const LATEST_PRUNINGS = 5;

function problemLines({ code, message, tenant, runId, position }: AuditProblem): Text[] {
  const place = [
    code,
    tenant === undefined ? "" : `tenant ${tenant}`,
    runId === undefined ? "" : `run ${runId}`,
    position === undefined ? "" : `event ${position}`,
  ];
  return [[red("✗ "), message], dim("  ", joined(place, " · "))];
}

function pruningLines({ pruned, prunings = [] }: AuditReport): Text[] {
  if (pruned === undefined) return [];
  const earlier = prunings.length - LATEST_PRUNINGS;
  return [
    `  ${count(pruned, "run")} ${pruned === 1 ? "has" : "have"} been pruned.`,
    ...(earlier > 0 ? [dim(`  --json also lists ${count(earlier, "earlier pruning")}.`)] : []),
    ...prunings.slice(-LATEST_PRUNINGS).map(({ tenant, at, by, endedBefore, runs }) => {
      const what = `${count(runs, "run")} that ended before ${instant(endedBefore)}`;
      return dim("  ", joined([instant(at), `tenant ${tenant}`, `by ${by}`, what], " · "));
    }),
  ];
}

export function auditView(report: AuditReport): Text[] {
  const { ok, runs, events, problems } = report;
  const checked = `${count(events, "event")} in ${count(runs, "run")}`;
  if (ok) return [[green("✓ "), `The journal is intact: ${checked}.`], ...pruningLines(report)];
  return [
    ...problems.flatMap(problemLines),
    "",
    bold(`The journal is not intact. Checked ${checked}.`),
    ...pruningLines(report),
  ];
}
