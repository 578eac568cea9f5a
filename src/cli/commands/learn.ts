import { Argument, InvalidArgumentError, Option } from "commander";
import type { ImportProgress } from "../../learning/import/import.js";
import type * as Options from "../../learning/options.js";
import type { Rumo } from "../../rumo.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { asOptions } from "../flags/common.js";
import { EVERY_OPTION, periodOptions } from "../flags/period.js";
import { ageInMs, nonEmpty, oneOf, usageError, wholeNumberFrom } from "../flags/values.js";
import { printPieces } from "../print-pieces.js";
import { count } from "../terminal/figures.js";
import { showLive } from "../terminal/live-region.js";
import { isTerminal } from "../terminal/output.js";
import { importView, progressView } from "../views/learn-import.js";
import { miningView, reportView } from "../views/learn-report.js";
import { taskView } from "../views/learn-task.js";

const learnImport: CommandDefinition<CommonFlags & Options.LearnImportOptions> = {
  name: "learn import",
  summary: "read operational events or an event log: JSON Lines, CSV or XES, gzipped or not",
  arguments: [new Argument("<file>", "a path, or - for standard input").argParser(nonEmpty)],
  options: [
    new Option("--case <name>", "the column or attribute that names the case").argParser(nonEmpty),
    new Option("--activity <name>", "the one that names the activity").argParser(nonEmpty),
    new Option("--time <name>", "the one that holds the time").argParser(nonEmpty),
    new Option("--date-order <order>", "dmy or mdy, where the dates do not show it").argParser(oneOf(["dmy", "mdy"])),
    new Option("--time-format <pattern>", "an unusual spelling of time, such as yyyyMMddHHmmss").argParser(nonEmpty),
    new Option("--decimal <mark>", "point or comma, where the numbers do not show it").argParser(
      oneOf(["point", "comma"]),
    ),
    new Option("--encoding <name>", "such as windows-1252 (default: UTF-8, or as the file states)").argParser(nonEmpty),
    new Option("--format <format>", "jsonl, csv or xes (default: by content)").argParser(
      oneOf(["jsonl", "csv", "xes"]),
    ),
  ],
  async run(cli, flags, file: string) {
    // A catalog is not needed, but its sensitive facts are redacted if there is one.
    const rumo = await cli.open("optional");
    let progress: ImportProgress | undefined;
    const stop = isTerminal(process.stderr) ? showLive(() => progressView(progress)) : undefined;
    const onProgress = (latest: ImportProgress): void => {
      progress = latest;
    };
    const result = await rumo.learn.import(file, { ...asOptions(flags), onProgress }).finally(stop);
    if (result.rejected === 0) {
      cli.output.result(result, () => importView(result));
      return EXIT.done;
    }
    const message = `${count(result.rejected, "line")} of ${file} could not be read. The others were imported.`;
    const error = { code: "BAD_LINES", message, diagnostics: result.problems };
    cli.output.result({ ...result, error }, () => importView(result));
    return EXIT.usage;
  },
};

const learnReport: CommandDefinition<CommonFlags & Options.LearnReportOptions> = {
  name: "learn report",
  summary: "rates, latencies and errors, by domain, capability and interface",
  options: [
    ...periodOptions("tasks"),
    EVERY_OPTION,
    ...["domain", "capability", "interface"].map((name) =>
      new Option(`--${name} <id>`, `make the series that of this ${name}`).argParser(nonEmpty),
    ),
  ],
  async run(cli, flags) {
    const report = await (await cli.open("unread")).learn.report(asOptions(flags));
    cli.output.result(report, () => reportView(report));
    return EXIT.done;
  },
};

const learnMine: CommandDefinition<CommonFlags & Options.LearnMineOptions> = {
  name: "learn mine",
  summary: "the sequences of calls that tasks follow, most frequent first",
  options: [
    ...periodOptions("tasks"),
    new Option("--length <calls>", "of the frequent stretches (default: 3)").argParser(wholeNumberFrom(1)),
  ],
  async run(cli, flags) {
    const mining = await (await cli.open("unread")).learn.mine(asOptions(flags));
    cli.output.result(mining, () => miningView(mining));
    return EXIT.done;
  },
};

const learnTask: CommandDefinition = {
  name: "learn task",
  summary: "one task's outcome, quality and trace",
  arguments: [new Argument("<task>", "the id of a task or of a run").argParser(nonEmpty)],
  async run(cli, { tenant }, taskId: string) {
    const trace = await (await cli.open("unread")).learn.task(taskId, { tenant });
    cli.output.result(trace, () => taskView(trace));
    return EXIT.done;
  },
};

/** The file appears whole or not at all. */
async function writeExport(rumo: Rumo, options: Options.LearnExportOptions, file: string): Promise<void> {
  const { rename, rm, writeFile } = await import("node:fs/promises");
  const partial = `${file}.${process.pid}.partial`;
  try {
    await writeFile(partial, rumo.learn.export(options), { mode: 0o600 });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw syscall === undefined ? error : usageError(`${file} cannot be written (${code}).`);
  }
}

const learnExport: CommandDefinition<CommonFlags & Options.LearnExportOptions> = {
  name: "learn export",
  summary: "write the redacted events as JSON Lines or CSV",
  arguments: [new Argument("[file]", "default: standard output").argParser(nonEmpty)],
  options: [
    ...periodOptions("tasks"),
    new Option("--format <format>", "jsonl or csv (default: by the file's name)").argParser(oneOf(["jsonl", "csv"])),
  ],
  async run(cli, flags, file: string | undefined) {
    if (file === undefined && cli.output.json) throw usageError("With --json, name a file to export to.");
    const rumo = await cli.open("unread");
    const options = { ...asOptions(flags), format: flags.format ?? (/\.csv$/i.test(file ?? "") ? "csv" : "jsonl") };
    if (file === undefined) {
      await printPieces(cli, rumo.learn.export(options));
      return EXIT.done;
    }
    await writeExport(rumo, options, file);
    cli.output.result({ file, format: options.format }, () => [`Wrote ${file}.`]);
    return EXIT.done;
  },
};

const learnErase: CommandDefinition<CommonFlags & { olderThan?: number }> = {
  name: "learn erase",
  summary: "erase one user's tasks and run values, or all old tasks",
  arguments: [new Argument("[user]", "whose data to erase").argParser(nonEmpty)],
  options: [new Option("--older-than <age>", "every task that ended longer ago, such as 90d").argParser(ageInMs)],
  async run(cli, { tenant, olderThan }, subject: string | undefined) {
    if ((subject === undefined) === (olderThan === undefined)) {
      throw usageError("Give either a user or --older-than.", "For example: rumo learn erase ana");
    }
    const erased = await (await cli.open("unread")).learn.erase({ tenant, subject, olderThanMs: olderThan });
    const runs = subject === undefined ? "" : `, and the values of ${count(erased.runs.length, "run")}`;
    cli.output.result(erased, () => [
      `Erased ${count(erased.tasks, "task")} (${count(erased.events, "event")})${runs}.`,
    ]);
    return EXIT.done;
  },
};

function ageOrForever(text: string): number | "forever" {
  const age = text.toLowerCase() === "forever" ? "forever" : ageInMs(text);
  if (age === 0) throw new InvalidArgumentError('It would keep nothing. To keep everything, say "forever".');
  return age;
}

const learnRetention: CommandDefinition = {
  name: "learn retention",
  summary: "show or set how long tasks are kept",
  arguments: [new Argument("[age]", "such as 90d, or forever").argParser(ageOrForever)],
  async run(cli, { tenant }, age: number | "forever" | undefined) {
    const rumo = await cli.open("unread");
    const { keepMs } = await rumo.learn.retention({ tenant, keepMs: age === "forever" ? null : age });
    const span = keepMs === null ? "ever" : count(Number((keepMs / ageInMs("1d")).toPrecision(4)), "day");
    cli.output.result({ keepMs }, () => [`Tasks are kept for ${span}.`]);
    return EXIT.done;
  },
};

export const TASK_MEMORY_COMMANDS: readonly CommandDefinition[] = [
  learnImport,
  learnReport,
  learnMine,
  learnTask,
  learnExport,
  learnErase,
  learnRetention,
];
