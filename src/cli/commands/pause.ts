import { existsSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { asOptions, type CommonFlags } from "../flags/common.js";
import { nonEmpty, usageError } from "../flags/values.js";
import { usualStore } from "../stores.js";
import { pausesView, unpausedView } from "../views/pauses.js";

type Which = CommonFlags & { capability?: string; requester?: string };

/** The last alone would count, and the others' writes would go on. */
function onlyOne(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It takes one value. Run the command once for each.");
  return nonEmpty(value);
}

const WHICH = [
  new Option("--capability <glob>", "only the writes of these capabilities or tools").argParser(onlyOne),
  new Option("--requester <user>", "only the writes that this user asks for").argParser(onlyOne),
];

/** In the wrong place, a new database would take the pause and nothing would stop. */
async function requireStore(cli: Cli): Promise<void> {
  const { db } = cli.flags;
  const { isPostgresUrl } = await import("../../store/open.js");
  if (db !== undefined && !isPostgresUrl(db) && !existsSync(db)) throw usageError(`There is no database at ${db}.`);
  const file = await cli.findCatalog();
  if (db !== undefined || file !== undefined || existsSync(usualStore(file))) return;
  throw usageError("There is no catalog and no database in this folder.", "Name one with -f or --db.");
}

/** A broken catalog must not stand in the way of a pause. */
async function catalogNeed(cli: Cli): Promise<"optional" | "unread"> {
  await requireStore(cli);
  const file = await cli.findCatalog();
  const { checkCatalog } = await import("../../catalog/load.js");
  return file !== undefined && (await checkCatalog(file)).valid ? "optional" : "unread";
}

const pause: CommandDefinition<Which & { reason: string }> = {
  name: "pause",
  summary: "stop new writes, in every process; it takes the role admin",
  options: [
    new Option("--reason <text>", "why, for all who meet it").argParser(nonEmpty).makeOptionMandatory(),
    ...WHICH,
  ],
  async run(cli, flags) {
    const rumo = await cli.open(await catalogNeed(cli));
    const result = await rumo.pause(asOptions(flags));
    cli.output.result(result, () => pausesView(result));
    return EXIT.done;
  },
};

const unpause: CommandDefinition<Which & { id?: string; resume: boolean }> = {
  name: "unpause",
  summary: "lift every pause, or the one named, and carry on the runs that waited",
  options: [
    ...WHICH,
    new Option("--id <id>", "only this pause").argParser(nonEmpty),
    new Option("--no-resume", "leave the runs that waited to a service, or to `rumo resume`"),
  ],
  async run(cli, flags) {
    const rumo = await cli.open(await catalogNeed(cli));
    const result = await rumo.unpause({ ...asOptions(flags), until: "idle" });
    cli.output.result(result, () => unpausedView(result, cli.screen));
    return EXIT.done;
  },
};

const pauses: CommandDefinition<CommonFlags & { all?: boolean }> = {
  name: "pauses",
  summary: "list the pauses in force",
  options: [new Option("--all", "also those that were lifted")],
  async run(cli, flags) {
    await requireStore(cli);
    const result = await (await cli.open("unread")).pauses(asOptions(flags));
    cli.output.result(result, () => pausesView(result));
    return EXIT.done;
  },
};

export const PAUSE_COMMANDS: readonly CommandDefinition[] = [pause, unpause, pauses];
