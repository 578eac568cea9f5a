import { Option } from "commander";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { nonEmpty } from "../flags/values.js";
import { auditView } from "../views/audit.js";

export const auditHead: CommandDefinition = {
  name: "audit head",
  summary: "print a checkpoint of the whole journal, to keep elsewhere",
  async run(cli) {
    const rumo = await cli.open("unread");
    const checkpoint = await rumo.auditHead();
    cli.output.result(checkpoint, () => [checkpoint.head]);
    return EXIT.done;
  },
};

export const auditVerify: CommandDefinition<CommonFlags & { head?: string }> = {
  name: "audit verify",
  summary: "check that no event was edited, removed or reordered",
  options: [new Option("--head <head>", "a checkpoint from `audit head` that must still hold").argParser(nonEmpty)],
  async run(cli, { head }) {
    const rumo = await cli.open("unread");
    const report = await rumo.auditVerify({ head });
    cli.output.result(report, () => auditView(report));
    return report.ok ? EXIT.done : EXIT.failed;
  },
};
