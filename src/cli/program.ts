import { Command, CommanderError } from "commander";
import { packageVersion } from "../model/package-version.js";
import type { Cli } from "./cli.js";
import type { CommandDefinition } from "./command.js";
import { COMMANDS, GROUP_SUMMARIES } from "./commands/index.js";
import { EXIT } from "./exit-status.js";
import { COMMON_OPTIONS } from "./flags/common.js";
import { usageError } from "./flags/values.js";

const DEFINITIONS = Object.values(COMMANDS).flat();

const HELP_FOOTER = `
Start with \`rumo demo\` or \`rumo init\`. \`rumo COMMAND --help\` lists a command's options.

Exit status: 0 done; 1 failed, cancelled or refused; 2 bad usage or file;
3 no plan; 4 the run waits for a person.`;

/** Options may come before the command's name, so the name is moved to the front. */
function commandFirst(args: readonly string[]): { name: string[]; rest: string[] } {
  const options = [...COMMON_OPTIONS, ...DEFINITIONS.flatMap((definition) => definition.options ?? [])];
  const takesValue = new Set(options.filter(({ required }) => required).flatMap(({ short, long }) => [short, long]));
  const name: string[] = [];
  const rest = [...args];
  let index = 0;
  for (let word = rest[index]; word !== undefined && word !== "--"; word = rest[index]) {
    if (word.startsWith("-")) index += takesValue.has(word) ? 2 : 1;
    else if (name.length === 0 || GROUP_SUMMARIES.has(name.join(" "))) name.push(...rest.splice(index, 1));
    else if (DEFINITIONS.some((each) => each.name === `${name.join(" ")} ${word}`))
      name[0] += ` ${rest.splice(index, 1)}`;
    else break;
  }
  return { name, rest };
}

function declare(program: Command, definition: CommandDefinition, heading: string): Command {
  const words = definition.name.split(" ");
  // Under a command that is no group, a second word is part of one name, so that the two share no options.
  const [first = "", second] = GROUP_SUMMARIES.has(words[0] ?? "") ? words : [definition.name];
  const top =
    program.commands.find((each) => each.name() === first) ?? program.command("new").name(first).helpGroup(heading);
  const command = second === undefined ? top : top.description(GROUP_SUMMARIES.get(first) ?? "").command(second);
  for (const argument of definition.arguments ?? []) command.addArgument(argument);
  for (const option of [...(definition.options ?? []), ...COMMON_OPTIONS]) command.addOption(option);
  return command.description(definition.summary);
}

function createProgram(cli: Cli): Command {
  const ignore = (): void => {};
  return new Command("rumo")
    .description("A query planner for an AI agent's actions: every write is allowed, confirmed and never repeated.")
    .version(packageVersion(), "-V, --version", "print the version")
    .helpOption("-h, --help", "print help")
    .helpCommand("help [command]", "print help for a command")
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .configureOutput({ writeErr: ignore, outputError: ignore, getOutHelpWidth: () => cli.output.width })
    .exitOverride();
}

function asUsageError(error: CommanderError, name: readonly string[]): Error {
  const isKnown = GROUP_SUMMARIES.has(name.join(" ")) || DEFINITIONS.some((each) => each.name === name.join(" "));
  const help = `See \`${["rumo", ...(isKnown ? name : []), "--help"].join(" ")}\`.`;
  if (error.code === "commander.help") return usageError("Name a command.", help);
  const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
  const [, cause = message, suggestion] = /^(.*)\n\((Did you mean .*)\)$/s.exec(message) ?? [];
  return usageError(cause.endsWith(".") ? cause : `${cause}.`, suggestion ?? help);
}

/** Parses the arguments and runs the command that they name. Returns its exit status. */
export async function dispatch(cli: Cli, args: readonly string[]): Promise<number> {
  let status: number = EXIT.done;
  let printed = "";
  const program = createProgram(cli).addHelpText("after", HELP_FOOTER);
  program.configureOutput({ writeOut: (text) => (printed += text) });
  for (const [heading, definitions] of Object.entries(COMMANDS)) {
    for (const definition of definitions) {
      const command = declare(program, definition, heading);
      command.action(async () => {
        cli.flags = command.opts();
        status = await definition.run(cli, cli.flags, ...command.processedArgs);
      });
    }
  }

  const { name, rest } = commandFirst(args.length === 0 ? ["--help"] : args);
  // Only a command knows `--json`; without one, the complaint should be the missing command.
  const isIncomplete = name.length === 0 || GROUP_SUMMARIES.has(name.join(" "));
  const words = [...name, ...(isIncomplete ? rest.filter((word) => word !== "--json") : rest)];
  try {
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw asUsageError(error, name);
    const text = printed.trimEnd();
    cli.output.result(error.code === "commander.version" ? { version: text } : { help: text }, () => text.split("\n"));
  }
  return status;
}
