import type { Pause } from "../../model/pause.js";
import type { Unpaused } from "../../oversight/pausing.js";
import type { LiftedPause } from "../../store/rule-memory.js";
import { count, instant } from "../terminal/figures.js";
import { indent, section, table } from "../terminal/layout.js";
import { bold, cyan, dim, red, type Text, yellow } from "../terminal/text.js";
import type { Screen } from "./screen.js";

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

export function unpausedView(result: Unpaused, { command }: Screen): Text[] {
  const { runs, carried } = result;
  const rows = carried.map((run) => [run.runId, "status" in run ? run.status : yellow(run.problem)]);
  const left = runs.length - carried.filter((run) => "status" in run).length;
  const others: Text[] = [
    "",
    [
      `${count(left, "run")} will go on in a service or in the program that governs the tool. Without one: `,
      cyan(command("resume", "RUN")),
    ],
  ];
  return [...pausesView(result), ...section("Runs that waited", table(rows)), ...(left > 0 ? others : [])];
}
