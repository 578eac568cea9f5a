import { Option } from "commander";
import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import type { CommonFlags } from "../flags/common.js";
import { count } from "../terminal/figures.js";
import { green, type Text, yellow } from "../terminal/text.js";
import { diagnosticView, shortPath } from "../views/diagnostics.js";
import { optimiseWasmLater } from "../wasm-tiering.js";

function verdict(file: string, catalog: Catalog, warnings: number): Text {
  const size = `${count(catalog.capabilities.size, "capability", "capabilities")}, ${count(catalog.goals.size, "goal")}`;
  return [
    green("✓ "),
    `${file} is valid: ${size}`,
    warnings === 0 ? "" : [", ", yellow(count(warnings, "warning"))],
    ".",
  ];
}

export const check: CommandDefinition<CommonFlags & { all?: boolean }> = {
  name: "check",
  summary: "report every problem in the catalog",
  options: [new Option("--all", "also warn of included capabilities that no goal reaches")],
  async run(cli, { all }) {
    const file = await cli.requireCatalog();
    const { checkCatalog } = await import("../../catalog/load.js");
    optimiseWasmLater();
    const { valid, diagnostics, leftOut, catalog } = await checkCatalog(file, { all });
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
      ...(leftOut === 0
        ? []
        : [`Left out: ${count(leftOut, "warning")} about what no goal reaches. --all lists them.`]),
    ]);
    return EXIT.done;
  },
};
