import { Option } from "commander";
import type { PruneResult } from "../../oversight/pruning/prune.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { ageInMs, usageError } from "../flags/values.js";
import { count, instant } from "../terminal/figures.js";

function pruneView({ pruned, events, endedBefore, needed, damaged, conversations, dryRun }: PruneResult): string[] {
  const runs = `${count(pruned, "run")} (${count(events, "event")}) that ended before ${instant(endedBefore)}`;
  const chats = conversations === undefined ? "" : `, and ${count(conversations, "conversation")}`;
  return [
    dryRun ? `Would prune ${runs}. Nothing was removed.` : `Pruned ${runs}${chats}.`,
    ...(needed === 0 ? [] : [`Kept ${count(needed, "run")} that an unfinished run still needs.`]),
    ...(damaged === 0 ? [] : [`Kept ${count(damaged, "damaged run")}. See \`rumo audit verify\`.`]),
  ];
}

const prune: CommandDefinition<CommonFlags & { olderThan?: number; dryRun?: boolean }> = {
  name: "prune",
  summary: "remove old, ended runs; the journal still verifies",
  options: [
    new Option("--older-than <age>", "every run that ended longer ago, such as 400d").argParser(ageInMs),
    new Option("--dry-run", "only say what would go"),
  ],
  async run(cli, flags) {
    const { olderThan: olderThanMs, dryRun } = flags;
    if (olderThanMs === undefined) throw usageError("Say which runs go, such as with --older-than 400d.");
    const rumo = await cli.open("unread");
    const result = await rumo.prune({ ...identityOf(flags), olderThanMs, dryRun });
    cli.output.result(result, () => pruneView(result));
    return result.damaged === 0 ? EXIT.done : EXIT.failed;
  },
};

export const PRUNE_COMMANDS: readonly CommandDefinition[] = [prune];
