import { Argument, Option } from "commander";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { ageInMs, nonEmpty, usageError } from "../flags/values.js";
import { count } from "../terminal/figures.js";

export const erase: CommandDefinition<CommonFlags & { olderThan?: number }> = {
  name: "erase",
  summary: "erase the values of ended runs; the journal still verifies",
  arguments: [new Argument("[run]", "the id of a run").argParser(nonEmpty)],
  options: [new Option("--older-than <age>", "every run that ended longer ago, such as 30d").argParser(ageInMs)],
  async run(cli, { tenant, olderThan }, runId: string | undefined) {
    if ((runId === undefined) === (olderThan === undefined)) throw usageError("Give either a run or --older-than.");
    const rumo = await cli.open("unread");
    const result = await rumo.erase({ tenant, runId, olderThanMs: olderThan });
    const chats = result.conversations === undefined ? "" : `, and ${count(result.conversations, "conversation")}`;
    cli.output.result(result, () => [`Erased the values of ${count(result.erased.length, "run")}${chats}.`]);
    return EXIT.done;
  },
};
