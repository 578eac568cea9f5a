import type { Argument, Option } from "commander";
import type { Cli } from "./cli.js";
import type { CommonFlags } from "./flags/common.js";

/** One command. It imports what is heavy inside `run`, so that `--help` stays fast. */
export interface CommandDefinition<Flags extends CommonFlags = CommonFlags> {
  /** One word, or a group and a word: `audit verify`. */
  name: string;
  summary: string;
  arguments?: readonly Argument[];
  /** Beyond those that every command takes. */
  options?: readonly Option[];
  /** Prints through `session.output`, and returns the exit status. */
  run(cli: Cli, flags: Flags, ...args: unknown[]): Promise<number>;
}
