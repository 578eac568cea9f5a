import { existsSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { isLeftToAnother } from "../../engines/wrong-catalog.js";
import { messageOf } from "../../model/diagnostic.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { asOptions, type CommonFlags, identityOf } from "../flags/common.js";
import { nonEmpty, usageError, wholeNumberFrom } from "../flags/values.js";
import { usualStore } from "../stores.js";
import { type CarriedOn, pausesView, totalsView, unpausedView } from "../views/pauses.js";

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
    const need = await catalogNeed(cli);
    const rumo = await cli.open(need);
    const result = await rumo.unpause({ ...asOptions(flags), resume: false });
    const carried: CarriedOn[] = [];
    for (const runId of flags.resume && need === "optional" ? result.runs : []) {
      const asFarAsItGoes = rumo.resume(runId, { tenant: flags.tenant, until: "idle" });
      carried.push(
        await asFarAsItGoes.then(
          ({ status }) => ({ runId, status }),
          (error: unknown) => ({ runId, problem: isLeftToAnother(error) ? undefined : messageOf(error) }),
        ),
      );
    }
    cli.output.result({ ...result, carried }, () => unpausedView(result, carried, cli.screen));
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

const totals: CommandDefinition<CommonFlags & { id?: string; limit?: number }> = {
  name: "totals",
  summary: "show how much of each total is used",
  options: [
    new Option("--id <total>", "only this total").argParser(nonEmpty),
    new Option("--limit <count>", "the fullest of each total (default: 20)").argParser(wholeNumberFrom(1)),
  ],
  async run(cli, flags) {
    const { id, limit } = flags;
    const result = await (await cli.open("required")).totals({ ...identityOf(flags), id, limit });
    cli.output.result(result, () => totalsView(result.totals));
    return EXIT.done;
  },
};

export const PAUSE_COMMANDS: readonly CommandDefinition[] = [pause, unpause, pauses, totals];
