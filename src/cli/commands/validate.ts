import { Argument } from "commander";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { withPlanFile } from "../flags/plan-file.js";
import { PLANNING_OPTIONS, type PlanningFlags, planOptionsOf } from "../flags/planning.js";
import { validationView } from "../views/validation.js";

export const validate: CommandDefinition<PlanningFlags> = {
  name: "validate",
  summary: "judge a plan that something else wrote",
  arguments: [new Argument("<file>", "JSON, bare or in Markdown; - reads standard input")],
  options: PLANNING_OPTIONS,
  async run(cli, flags, file: string) {
    const rumo = await cli.open("required");
    const options = await planOptionsOf(flags, cli);
    const validation = await withPlanFile(file, (text) => rumo.validate(text, options));
    cli.output.result(validation, () => validationView(validation, cli.screen));
    return validation.valid ? EXIT.done : EXIT.noPlan;
  },
};
