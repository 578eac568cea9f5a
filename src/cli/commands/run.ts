import { Argument, Option } from "commander";
import { isRecord } from "../../model/facts.js";
import type { CommandDefinition } from "../command.js";
import { drive } from "../drive.js";
import { type DrivingFlags, driveOptionsOf, NO_WAIT_OPTION, REASON_OPTION, RUN_ARGUMENT } from "../flags/driving.js";
import { withPlanFile } from "../flags/plan-file.js";
import { ASK_OPTION, PLANNING_OPTIONS, type PlanningFlags, planOptionsOf } from "../flags/planning.js";
import { assignments, jsonOrText, nonEmpty, repeated, usageError } from "../flags/values.js";

interface RunFlags extends PlanningFlags, DrivingFlags {
  key?: string;
  plan?: string;
  ask?: string;
  context?: readonly string[];
}

/** Whole objects come first, and `name=value` pairs add to them. */
function contextOf(entries: readonly string[]): Record<string, unknown> {
  const isWhole = (entry: string): boolean => /^(@|\s*\{)/.test(entry);
  const objects = entries.filter(isWhole).map(jsonOrText);
  if (!objects.every(isRecord))
    throw usageError("--context takes name=value, a JSON object, or @file.json holding one.");
  const pairs = entries.filter((entry) => !isWhole(entry));
  return Object.fromEntries(
    [...objects, assignments("--context", pairs, (_name, text) => text)].flatMap(Object.entries),
  );
}

export const run: CommandDefinition<RunFlags> = {
  name: "run",
  summary: "plan and execute, until the run ends or waits for a person",
  arguments: [new Argument("[goal]", "the id of a goal in the catalog")],
  options: [
    ...PLANNING_OPTIONS,
    ASK_OPTION,
    new Option("--plan <file>", "validate and run this plan, in place of a goal").argParser(nonEmpty),
    new Option("--key <key>", "start at most one run for this key").argParser(nonEmpty),
    new Option("--context <name=value>", "recorded with the run; also JSON or @file.json; repeatable").argParser(
      repeated,
    ),
    NO_WAIT_OPTION,
  ],
  async run(cli, flags, goal: string | undefined) {
    const { plan, ask } = flags;
    const named = [goal, plan, ask].filter((each) => each !== undefined).length;
    if (named === 0) throw usageError('Name a goal, or a plan with --plan FILE, or use --ask "WORDS".');
    if (named > 1) throw usageError("Name only one of a goal, --plan and --ask.");
    const context = flags.context && contextOf(flags.context);
    const rumo = await cli.open("required");
    const planOptions = await planOptionsOf(flags, cli);
    const options = { ...planOptions, ...driveOptionsOf(flags), key: flags.key, yes: flags.yes, context };
    if (ask !== undefined) return drive(cli, rumo, flags, () => rumo.ask(ask, options));
    if (plan === undefined) return drive(cli, rumo, flags, () => rumo.run(goal ?? "", options));
    return withPlanFile(plan, (text) => drive(cli, rumo, flags, () => rumo.runPlan(text, options)));
  },
};

export const resume: CommandDefinition<DrivingFlags> = {
  name: "resume",
  summary: "carry on a run that was interrupted or sleeps",
  arguments: [RUN_ARGUMENT],
  options: [NO_WAIT_OPTION],
  async run(cli, flags, runId: string) {
    const rumo = await cli.open("optional");
    return drive(cli, rumo, flags, () => rumo.resume(runId, { ...driveOptionsOf(flags), yes: flags.yes }));
  },
};

export const cancel: CommandDefinition<DrivingFlags & { reason?: string }> = {
  name: "cancel",
  summary: "stop a run and undo what it can, from any process",
  arguments: [RUN_ARGUMENT],
  options: [REASON_OPTION, NO_WAIT_OPTION],
  async run(cli, flags, runId: string) {
    const rumo = await cli.open("optional");
    return drive(cli, rumo, flags, () => rumo.cancel(runId, { ...driveOptionsOf(flags), reason: flags.reason }));
  },
};
