import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Argument } from "commander";
import { CATALOG_NAMES } from "../../model/catalog.js";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { nonEmpty, usageError } from "../flags/values.js";
import { exists, refuseToOverwrite } from "../new-files.js";
import { STARTER_HANDLERS, starterCases, starterCatalog } from "../starter.js";
import { section } from "../terminal/layout.js";
import { commandLineFor } from "../terminal/shell.js";
import { cyan, green, type Text } from "../terminal/text.js";

const MUST_BE_FREE = [...CATALOG_NAMES, "handlers.mjs", "rumo.test.yaml"];

function writeProject(folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  refuseToOverwrite(
    MUST_BE_FREE.map((name) => join(folder, name)),
    "Name another folder: rumo init FOLDER",
  );
  const files = new Map([
    [join(folder, "rumo.yaml"), starterCatalog(folder)],
    [join(folder, "handlers.mjs"), STARTER_HANDLERS],
    [join(folder, "rumo.test.yaml"), starterCases(folder)],
  ]);
  if (!exists(join(folder, ".gitignore"))) files.set(join(folder, ".gitignore"), ".rumo/\n");
  for (const [path, content] of files) writeFileSync(path, content, { flag: "wx" });
  return [...files.keys()];
}

function createProject(folder: string): string[] {
  try {
    return writeProject(folder);
  } catch (error) {
    if (error instanceof RumoError) throw error;
    throw new RumoError("invalid", "CANNOT_WRITE", `A project cannot be written in ${folder}: ${messageOf(error)}`);
  }
}

function createdView(folder: string, created: readonly string[]): Text[] {
  const command = commandLineFor(folder === "." ? {} : { file: join(folder, "rumo.yaml") });
  return [
    ...created.map((path) => [green("✓ "), "Created ", path]),
    ...section("Try", [
      cyan(command("plan", "greet")),
      cyan(command("run", "greet", "--input", "name=Ada")),
      cyan(command("test")),
    ]),
  ];
}

export const init: CommandDefinition = {
  name: "init",
  summary: "start a small project that runs at once",
  arguments: [new Argument("[folder]", "where to write it").default(".").argParser(nonEmpty)],
  async run(cli, flags, folder: string) {
    if (flags.file !== undefined) throw usageError("init writes rumo.yaml and takes no -f.", "Use: rumo init FOLDER");
    const created = createProject(folder);
    cli.output.result({ created }, () => createdView(folder, created));
    return EXIT.done;
  },
};
