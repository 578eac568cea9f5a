import { Argument, Option } from "commander";
import type { Identity } from "../../operations/identity.js";
import type { DriveOptions } from "../../runs/options.js";
import { type CommonFlags, identityOf } from "./common.js";
import { nonEmpty } from "./values.js";

/** Of the commands that carry a run on. */
export interface DrivingFlags extends CommonFlags {
  wait: boolean;
}

export const RUN_ARGUMENT = new Argument("<run>", "the id of a run").argParser(nonEmpty);
export const NO_WAIT_OPTION = new Option("--no-wait", "return when the run only sleeps, as between polls");
export const REASON_OPTION = new Option("--reason <text>", "why, for the record").argParser(nonEmpty);

export function driveOptionsOf(flags: DrivingFlags): Identity & DriveOptions {
  return { ...identityOf(flags), until: flags.wait ? "settled" : "idle" };
}
