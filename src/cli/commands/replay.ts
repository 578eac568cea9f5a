import { Option } from "commander";
import { RumoError } from "../../model/diagnostic.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { asOptions, type CommonFlags } from "../flags/common.js";
import { periodOptions } from "../flags/period.js";
import { wholeNumberFrom } from "../flags/values.js";
import { replayView } from "../views/replay.js";

interface ReplayFlags extends CommonFlags {
  since?: number | string;
  until?: number | string;
  limit?: number;
}

const LISTED_FOR_PEOPLE = 20;

const replay: CommandDefinition<ReplayFlags> = {
  name: "replay",
  summary: "judge recorded decisions again under a catalog, and show which would change",
  options: [
    ...periodOptions("decisions"),
    new Option("--limit <count>", "the most changed decisions to list (default: 20, or 1000 with --json)").argParser(
      wholeNumberFrom(0),
    ),
  ],
  async run(cli, flags) {
    const rumo = await cli.open("required");
    const limit = flags.limit ?? (flags.json ? undefined : LISTED_FOR_PEOPLE);
    const report = await rumo.replay({ ...asOptions(flags), limit }).catch((error: unknown) => {
      if (!(error instanceof RumoError && error.code === "NO_JOURNAL") || flags.db !== undefined) throw error;
      const { kind, code, message } = error;
      const hint = "It is looked for beside the catalog. Name the database to replay with --db.";
      throw new RumoError(kind, code, message, [{ code, message, hint }]);
    });
    cli.output.result(report, () => replayView(report));
    return EXIT.done;
  },
};

export const REPLAY_COMMANDS: readonly CommandDefinition[] = [replay];
