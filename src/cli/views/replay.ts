import type { Difference, ReplayReport, Verdict } from "../../oversight/replay/report.js";
import { count, instant } from "../terminal/figures.js";
import { headedTable, section } from "../terminal/layout.js";
import { bold, dim, green, red, type Text, yellow } from "../terminal/text.js";

const COLOURS: Readonly<Record<Verdict, (text: Text) => Text>> = { ALLOW: green, CONFIRM: yellow, DENY: red };

export function replayView(report: ReplayReport): Text[] {
  const { judged, changed, omitted, unknown } = report;
  if (judged === 0) return ["No decision is on record for this tenant and period."];
  const changes = changed.length + omitted;
  const unknowns = unknown === 0 ? "" : `, and ${unknown} cannot be told`;
  return [
    bold(`Judged ${count(judged, "decision")} again: ${changes === 0 ? "none" : changes} would change${unknowns}.`),
    ...section("Changes", summaryLines(report)),
    ...section("Changed decisions, oldest first", decisionLines(report)),
    ...section("Unknown, for want of a value that is not on record", missingLines(report)),
    ...section("Totals that may be too low", report.uncounted.map(uncountedLine)),
  ];
}

function summaryLines({ summary }: ReplayReport): Text[] {
  const rows = summary.map((kind) => [String(kind.decisions), ...cellsOf(kind), kind.rules.join(", ")]);
  return tableIfAny(["Count", "Capability", "Was", "Now", "Rules"], rows, [0]);
}

function decisionLines({ changed, omitted }: ReplayReport): Text[] {
  const rows = changed.map((each) => [instant(each.at), each.runId, each.user, ...cellsOf(each), each.reason ?? ""]);
  const lines = tableIfAny(["When", "Run", "Asked by", "Capability", "Was", "Now", "Why"], rows);
  return omitted === 0 ? lines : [...lines, dim(`… and ${omitted} more. Raise --limit to list them.`)];
}

function missingLines({ missing }: ReplayReport): Text[] {
  const rows = missing.map(({ decisions, capabilityId, values }) => [`${decisions}`, capabilityId, values.join(", ")]);
  return tableIfAny(["Count", "Capability", "Missing"], rows, [0]);
}

function uncountedLine({ total, writes }: ReplayReport["uncounted"][number]): Text {
  return `${total} leaves out ${count(writes, "write")} whose values are not on record.`;
}

function cellsOf({ capabilityId, was, now, roles }: Difference): Text[] {
  return [capabilityId, verdictText(was, roles?.was), verdictText(now, roles?.now)];
}

function verdictText(verdict: Verdict, roles: readonly string[] = []): Text {
  return [COLOURS[verdict](verdict), roles.length === 0 ? "" : ` by ${roles.join(", ")}`];
}

function tableIfAny(headings: readonly string[], rows: readonly Text[][], alignRight?: readonly number[]): Text[] {
  return rows.length === 0 ? [] : headedTable(headings, rows, alignRight);
}
