import type { AuditProblem } from "../../audit/check-run.js";
import type { AuditReport } from "../../audit/verify.js";
import { count } from "../terminal/figures.js";
import { bold, dim, green, joined, red, type Text } from "../terminal/text.js";

function problemLines({ code, message, tenant, runId, position }: AuditProblem): Text[] {
  const place = [
    code,
    tenant === undefined ? "" : `tenant ${tenant}`,
    runId === undefined ? "" : `run ${runId}`,
    position === undefined ? "" : `event ${position}`,
  ];
  return [[red("✗ "), message], dim("  ", joined(place, " · "))];
}

export function auditView({ ok, runs, events, problems }: AuditReport): Text[] {
  const checked = `${count(events, "event")} in ${count(runs, "run")}`;
  if (ok) return [[green("✓ "), `The journal is intact: ${checked}.`]];
  return [...problems.flatMap(problemLines), "", bold(`The journal is not intact. Checked ${checked}.`)];
}
