import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { count } from "../terminal/figures.js";
import { green, type Text, yellow } from "../terminal/text.js";
import { diagnosticView, shortPath } from "../views/diagnostics.js";

function verdict(file: string, catalog: Catalog, warnings: number): Text {
  const size = `${count(catalog.capabilities.size, "capability", "capabilities")}, ${count(catalog.goals.size, "goal")}`;
  return [
    green("✓ "),
    `${file} is valid: ${size}`,
    warnings === 0 ? "" : [", ", yellow(count(warnings, "warning"))],
    ".",
  ];
}

export const check: CommandDefinition = {
  name: "check",
  summary: "report every problem in the catalog",
  async run(cli) {
    const file = await cli.requireCatalog();
    const { checkCatalog } = await import("../../catalog/load.js");
    const { valid, diagnostics, catalog } = await checkCatalog(file);
    if (!valid || catalog === undefined) {
      const errors = diagnostics.filter(({ severity }) => severity !== "warning").length;
      throw new RumoError(
        "invalid",
        "INVALID_CATALOG",
        `${shortPath(file)} has ${count(errors, "error")}.`,
        diagnostics,
      );
    }
    cli.output.result({ valid, diagnostics }, () => [
      ...diagnostics.flatMap((diagnostic) => [...diagnosticView(diagnostic), ""]),
      verdict(shortPath(file), catalog, diagnostics.length),
    ]);
    return EXIT.done;
  },
};
