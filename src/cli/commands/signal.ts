import { Argument, Option } from "commander";
import { TRIGGERS, type Trigger } from "../../model/run.js";
import type { CommandDefinition } from "../command.js";
import { drive } from "../drive.js";
import { type DrivingFlags, driveOptionsOf, NO_WAIT_OPTION, REASON_OPTION, RUN_ARGUMENT } from "../flags/driving.js";
import { inputsOf } from "../flags/planning.js";
import { nonEmpty, oneOf, repeated } from "../flags/values.js";

interface SignalFlags extends DrivingFlags {
  reason?: string;
  capability?: string;
  resource?: string;
  fact?: readonly string[];
  input?: readonly string[];
  subject?: string;
  revoke?: readonly string[];
}

export const signal: CommandDefinition<SignalFlags> = {
  name: "signal",
  summary: "tell a run that something changed outside",
  arguments: [RUN_ARGUMENT, new Argument("<trigger>", TRIGGERS.join(", ")).argParser(oneOf(TRIGGERS))],
  options: [
    new Option("--capability <id>", "the capability that failed or is unavailable").argParser(nonEmpty),
    new Option("--resource <resource>", "the resource that changed").argParser(nonEmpty),
    new Option("--fact <name>", "a fact that no longer holds as read; repeatable").argParser(repeated),
    new Option("--input <name=value>", "with USER_CORRECTION, a corrected input; repeatable").argParser(repeated),
    new Option("--subject <user>", "with AUTHORITY_CHANGED, whose (default: the requester's)").argParser(nonEmpty),
    new Option("--revoke <role>", "with AUTHORITY_CHANGED, a role that was lost; repeatable").argParser(repeated),
    REASON_OPTION,
    NO_WAIT_OPTION,
  ],
  async run(cli, flags, runId: string, trigger: Trigger) {
    const { reason, capability, resource, fact: facts, subject, revoke } = flags;
    // Only the catalog says what type a corrected input has.
    const rumo = await cli.open(flags.input === undefined ? "optional" : "required");
    const input = flags.input && (await inputsOf(flags.input, cli));
    const options = { ...driveOptionsOf(flags), reason, capability, resource, facts, input, subject, revoke };
    return drive(cli, rumo, flags, () => rumo.signal(runId, trigger, options));
  },
};
