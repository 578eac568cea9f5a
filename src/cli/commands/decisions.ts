import { Option } from "commander";
import { DECISION_KINDS } from "../../model/decision.js";
import type { DecisionsOptions } from "../../oversight/decisions/options.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { periodOptions } from "../flags/period.js";
import { nonEmpty, oneOf, usageError, wholeNumberFrom } from "../flags/values.js";
import { printPieces } from "../print-pieces.js";
import { decisionsView, floodsView } from "../views/decisions.js";

const decisions: CommandDefinition<CommonFlags & DecisionsOptions & { format?: "text" | "csv" }> = {
  name: "decisions",
  summary: "list each write that was asked for and each denial, newest first",
  options: [
    ...periodOptions("decisions"),
    new Option("--requester <user>", "only what this user asked for").argParser(nonEmpty),
    new Option("--approver <user>", "only what this user approved, rejected or cancelled").argParser(nonEmpty),
    new Option("--capability <id>", "only this capability or tool").argParser(nonEmpty),
    new Option("--decision <decision>", DECISION_KINDS.join(", ")).argParser(oneOf(DECISION_KINDS)),
    new Option("--limit <count>", "the size of a page").argParser(wholeNumberFrom(1)),
    new Option("--cursor <cursor>", "where the last page ended").argParser(nonEmpty),
    new Option("--format <format>", "text, or csv for all that match").argParser(oneOf(["text", "csv"])),
  ],
  async run(cli, { tenant, since, until, requester, approver, capability, decision, limit, cursor, format }) {
    const filter = { tenant, since, until, requester, approver, capability, decision };
    if (format !== "csv") {
      const page = await (await cli.open("unread")).decisions({ ...filter, limit, cursor });
      cli.output.result(page, () => decisionsView(page, cli.screen));
    } else if (cli.output.json || (limit ?? cursor) !== undefined) {
      throw usageError("--format csv prints all that match, so it takes no --json, --limit or --cursor.");
    } else {
      await printCsv(cli, filter);
    }
    return EXIT.done;
  },
};

async function printCsv(cli: Cli, filter: DecisionsOptions): Promise<void> {
  const { everyDecision } = await import("../../oversight/decisions/listing.js");
  const { decisionsAsCsv } = await import("../../oversight/decisions/csv.js");
  const { floods = [] } = await (await cli.open("unread")).decisions({ ...filter, limit: 1 });
  await printPieces(cli, decisionsAsCsv(everyDecision(await cli.openContext("unread"), filter)));
  cli.output.note(floodsView(floods));
}

export const DECISION_COMMANDS: readonly CommandDefinition[] = [decisions];
