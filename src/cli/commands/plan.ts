import { Argument, Option } from "commander";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { ASK_OPTION, PLANNING_OPTIONS, type PlanningFlags, planOptionsOf } from "../flags/planning.js";
import { assignments, jsonOrText, oneOf, repeated, usageError } from "../flags/values.js";
import { interpretationView } from "../views/asking.js";
import { mermaidView } from "../views/mermaid.js";
import { planningView } from "../views/planning.js";
import { simulationView } from "../views/simulation.js";

const GOAL_OR_TOOL = "the id of a goal in the catalog, or a tool's name";
const FORMATS = ["text", "mermaid"] as const;

export const plan: CommandDefinition<PlanningFlags & { ask?: string; format?: (typeof FORMATS)[number] }> = {
  name: "plan",
  summary: "choose and explain a plan, calling nothing",
  arguments: [new Argument("[goal]", GOAL_OR_TOOL)],
  options: [
    ...PLANNING_OPTIONS,
    ASK_OPTION,
    new Option("--format <format>", FORMATS.join(" or ")).argParser(oneOf(FORMATS)),
  ],
  async run(cli, flags, goal: string | undefined) {
    const { output, screen } = cli;
    const { ask } = flags;
    if ((goal === undefined) === (ask === undefined)) throw usageError('Name either a goal or --ask "WORDS".');
    const draws = flags.format === "mermaid";
    if (draws && output.json) throw usageError("Choose either --json or --format mermaid.");
    if (draws) output.reserve();
    const rumo = await cli.open("required");
    const options = await planOptionsOf(flags, cli, goal);
    const result = await (ask === undefined ? rumo.plan(goal ?? "", options) : rumo.planAsk(ask, options));

    if (!draws) output.result(result, () => [...interpretationView(result, screen), ...planningView(result, screen)]);
    else if (result.selectedPlan === undefined) output.note(planningView(result, screen));
    else output.print(mermaidView(result.selectedPlan));
    return result.status === "PLANNED" ? EXIT.done : EXIT.noPlan;
  },
};

export const simulate: CommandDefinition<PlanningFlags & { fact?: readonly string[] }> = {
  name: "simulate",
  summary: "see what would happen, with reads and dry runs only",
  arguments: [new Argument("<goal>", GOAL_OR_TOOL)],
  options: [
    ...PLANNING_OPTIONS,
    new Option("--fact <name=value>", "suppose a value: JSON, text or @file.json; repeatable").argParser(repeated),
  ],
  async run(cli, flags, goal: string) {
    const suppose = assignments("--fact", flags.fact, (_name, text) => jsonOrText(text));
    const rumo = await cli.open("required");
    const simulation = await rumo.simulate(goal, { ...(await planOptionsOf(flags, cli, goal)), suppose });
    cli.output.result(simulation, () => simulationView(simulation, cli.screen));
    return simulation.verdict === "NO_PLAN" ? EXIT.noPlan : EXIT.done;
  },
};
