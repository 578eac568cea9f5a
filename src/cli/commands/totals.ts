import { Option } from "commander";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { nonEmpty, wholeNumberFrom } from "../flags/values.js";
import { totalsView } from "../views/totals.js";

export const totals: CommandDefinition<CommonFlags & { id?: string; limit?: number }> = {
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
