import { Argument } from "commander";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { nonEmpty } from "../flags/values.js";
import { count } from "../terminal/figures.js";

/** `--db`, or the store beside the catalog. It is not opened. */
async function sourceOf(cli: Cli): Promise<string> {
  return (await cli.openContext("unread")).storage.db;
}

export const dbCopy: CommandDefinition = {
  name: "db copy",
  summary: "copy a SQLite store into an empty PostgreSQL database",
  arguments: [new Argument("<url>", "the postgres:// URL to copy to").argParser(nonEmpty)],
  async run(cli, _flags, url: string) {
    const { copyStore } = await import("../../store/copy.js");
    const report = await copyStore(await sourceOf(cli), url);
    // Otherwise both stores would carry the same runs on.
    const { held } = await (await cli.open("unread")).markRestored();
    const rows = Object.values(report.tables).reduce((sum, each) => sum + each, 0);
    const runs = count(report.tables.runs ?? 0, "run");
    cli.output.result(report, () => [
      `Copied ${runs} (${count(rows, "row")} in all), and read every row back.`,
      ...(held.length === 0 ? [] : [`In the file, ${count(held.length, "unfinished run")} will now go no further.`]),
    ]);
    return EXIT.done;
  },
};

export const dbBackup: CommandDefinition = {
  name: "db backup",
  summary: "write one moment of a SQLite store to a new file, while it is in use",
  arguments: [new Argument("<file>", "where to write it").argParser(nonEmpty)],
  async run(cli, _flags, file: string) {
    const { backupStore } = await import("../../store/backup.js");
    await backupStore(await sourceOf(cli), file);
    cli.output.result({ file }, () => [`Backed up to ${file}. In the backup, unfinished runs are held for review.`]);
    return EXIT.done;
  },
};

export const dbMarkRestored: CommandDefinition = {
  name: "db mark-restored",
  summary: "hold the unfinished runs of a restored database for review",
  arguments: [],
  async run(cli) {
    const report = await (await cli.open("unread")).markRestored();
    cli.output.result(report, () => [
      `Held ${count(report.held.length, "unfinished run")} for review.`,
      ...report.held.map(({ tenant, runId }) => `  ${runId}  ${tenant}`),
    ]);
    return EXIT.done;
  },
};
