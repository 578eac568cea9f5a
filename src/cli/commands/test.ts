import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Argument, Option } from "commander";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import type { TestReport } from "../../oversight/cases/report.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { nonEmpty, usageError } from "../flags/values.js";
import { casesView } from "../views/cases.js";
import { shortPath } from "../views/diagnostics.js";
import { junitOfError, junitOfReport } from "../views/junit.js";

const test: CommandDefinition<CommonFlags & { junit?: string }> = {
  name: "test",
  summary: "run the cases in *.test.yaml, in memory, calling no handler",
  arguments: [new Argument("[files...]", "test files, or folders of them (default: the catalog's folder)")],
  options: [new Option("--junit <file>", "also write the results as JUnit XML").argParser(nonEmpty)],
  async run(cli, { junit }, files: string[]) {
    if (junit !== undefined && /\.(ya?ml|json)$/i.test(junit))
      throw usageError(`--junit would overwrite ${junit}.`, "Name the report after it, as in --junit report.xml");
    const report = await runCases(cli, files).catch((error: unknown) => {
      if (junit !== undefined && error instanceof RumoError) writeReport(junit, junitOfError(error));
      throw error;
    });
    if (junit !== undefined) writeReport(junit, junitOfReport(report));
    cli.output.result(report, () => casesView(report, cli.output.width));
    return report.ok ? EXIT.done : EXIT.failed;
  },
};

async function runCases(cli: Cli, files: readonly string[]): Promise<TestReport> {
  cli.flags.file ??= await catalogOf(files);
  return (await cli.open("required")).test({ files, ...identityOf(cli.flags) });
}

/** Cases are about the catalog that they sit beside or below, wherever the command is typed. */
async function catalogOf(files: readonly string[]): Promise<string | undefined> {
  const { catalogAbove } = await import("../../oversight/cases/finding.js");
  const [first, second] = new Set(files.flatMap((file) => catalogAbove(file) ?? []));
  if (first === undefined || second === undefined) return first;
  const message = `Those files belong to different catalogs: ${shortPath(first)} and ${shortPath(second)}.`;
  throw usageError(message, "Test one catalog at a time, or choose one with -f FILE.");
}

function writeReport(file: string, xml: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, xml);
  } catch (error) {
    throw new RumoError("invalid", "CANNOT_WRITE", `${file} cannot be written: ${messageOf(error)}`);
  }
}

export const TEST_COMMANDS: readonly CommandDefinition[] = [test];
