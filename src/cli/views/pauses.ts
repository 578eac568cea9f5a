import type { Pause } from "../../model/pause.js";
import type { RunStatus } from "../../model/run.js";
import type { TotalReport } from "../../oversight/totals.js";
import { MASKED } from "../../runtime/view/values.js";
import type { LiftedPause } from "../../store/rule-memory.js";
import { count, instant } from "../terminal/figures.js";
import { indent, section, table } from "../terminal/layout.js";
import { bold, cyan, dim, red, type Text, yellow } from "../terminal/text.js";
import type { Screen } from "./screen.js";

/** A run that waited for a pause. With no `status` it is left to another process. */
export interface CarriedOn {
  runId: string;
  status?: RunStatus;
  problem?: string | undefined;
}

function whatItStops({ capability, requester }: Pause): string {
  const writes = capability === undefined ? "All writes" : `Writes of ${capability}`;
  return requester === undefined ? writes : `${writes} for ${requester}`;
}

function pauseLines(pause: Pause | LiftedPause): Text[] {
  const { id, by, at, reason } = pause;
  const end = "lifted" in pause ? `, lifted by ${pause.lifted.by} ${instant(pause.lifted.at)}` : "";
  return [[bold(whatItStops(pause)), `: ${reason}`], ...indent([dim(`by ${by} ${instant(at)}${end}  ${id}`)])];
}

export function pausesView({
  pauses,
  lifted = [],
  warning,
}: {
  pauses: Pause[];
  lifted?: Pause[];
  warning?: string;
}): Text[] {
  return [
    ...(pauses.length === 0 ? ["Nothing is paused."] : [bold(red("Paused")), ...indent(pauses.flatMap(pauseLines))]),
    ...section("Lifted", lifted.flatMap(pauseLines)),
    ...(warning === undefined ? [] : ["", yellow(`! ${warning}`)]),
  ];
}

export function unpausedView(
  result: { pauses: Pause[]; lifted: Pause[]; runs: string[] },
  carried: readonly CarriedOn[],
  { command }: Screen,
): Text[] {
  const rows = carried.flatMap(({ runId, status, problem }) =>
    (status ?? problem) ? [[runId, status ?? yellow(problem ?? "")]] : [],
  );
  const left = result.runs.length - carried.filter(({ status }) => status !== undefined).length;
  const others: Text[] = [
    "",
    [
      `${count(left, "run")} will go on in a service or in the program that governs the tool. Without one: `,
      cyan(command("resume", "RUN")),
    ],
  ];
  return [...pausesView(result), ...section("Runs that waited", table(rows)), ...(left > 0 ? others : [])];
}

export function totalsView(totals: readonly TotalReport[]): Text[] {
  if (totals.length === 0) return ["The catalog has no totals."];
  return totals.flatMap(({ id, of, thresholds, uses, more }, index) => [
    ...(index > 0 ? [""] : []),
    [bold(id), dim(`  of ${of.join(", ")}`)],
    ...indent([
      ...thresholds.map(({ figure, rule, effect }) =>
        dim(`${rule} ${effect === "deny" ? "caps it" : "asks a person"} at ${figure}`),
      ),
      ...(uses.length === 0 ? ["Nothing is used."] : []),
      ...table(
        uses.map(({ by = "used", used, clearsAt }) => [
          by,
          String(used ?? MASKED),
          dim(clearsAt ? `clear ${instant(clearsAt)}` : ""),
        ]),
      ),
      ...(more ? [dim("There are more: raise --limit.")] : []),
    ]),
  ]);
}
