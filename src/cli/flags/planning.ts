import { Option } from "commander";
import { OBJECTIVES, type Objective } from "../../model/goal.js";
import { LANGUAGES, type Language } from "../../model/planning.js";
import { RISK_LEVELS, type RiskLevel } from "../../model/risk.js";
import type { PlanOptions } from "../../runs/options.js";
import type { Cli } from "../cli.js";
import { type CommonFlags, identityOf } from "./common.js";
import { assignments, nonEmpty, numberUpTo, oneOf, repeated } from "./values.js";

export interface PlanningFlags extends CommonFlags {
  input?: readonly string[];
  objective?: Objective;
  minConfidence?: number;
  maxCost?: number;
  maxRisk?: RiskLevel;
  deadlineMs?: number;
  budgetMs?: number;
  down?: readonly string[];
  lang?: Language;
}

export const ASK_OPTION = new Option("--ask <words>", "say what you want, in place of a goal").argParser(nonEmpty);

export const LANGUAGE_OPTION = new Option("--lang <language>", `explain in ${LANGUAGES.join(" or ")}`).argParser(
  oneOf(LANGUAGES),
);

export const PLANNING_OPTIONS: readonly Option[] = [
  new Option("--input <name=value>", "an input of the goal; repeatable").argParser(repeated),
  new Option("--objective <objective>", OBJECTIVES.join(", ")).argParser(oneOf(OBJECTIVES)),
  new Option("--min-confidence <0..1>", "the least confidence of any step").argParser(numberUpTo(1)),
  new Option("--max-cost <cost>", "the most that the plan may cost").argParser(numberUpTo()),
  new Option("--max-risk <risk>", RISK_LEVELS.join(", ")).argParser(oneOf(RISK_LEVELS)),
  new Option("--deadline-ms <ms>", "the longest that the run may take").argParser(numberUpTo()),
  new Option("--budget-ms <ms>", "the longest that planning may take").argParser(numberUpTo()),
  new Option("--down <capability>", "plan as if this were down; repeatable").argParser(repeated),
  LANGUAGE_OPTION,
];

export async function inputsOf(pairs: readonly string[] | undefined, cli: Cli): Promise<Record<string, unknown>> {
  const { coerceInput } = await import("../../catalog/inputs.js");
  const { catalog } = (await cli.openContext("required")).catalogs.inForce;
  return assignments("--input", pairs, (name, text) => coerceInput(catalog, name, text));
}

/** Nothing if `name` is no tool's. */
async function argumentsOf(name: string, flags: PlanningFlags, cli: Cli): Promise<Record<string, unknown> | undefined> {
  const { catalogs, tools } = await cli.openContext("required");
  if (catalogs.inForce.catalog.goals.has(name)) return undefined;
  const { principalOf } = await import("../../operations/identity.js");
  const { coerceArgument } = await import("../../catalog/inputs.js");
  const tool = await tools.described(name, principalOf(identityOf(flags)));
  return tool && assignments("--input", flags.input, (key, text) => coerceArgument(tool.schema, key, text));
}

export async function planOptionsOf(flags: PlanningFlags, cli: Cli, goalOrTool?: string): Promise<PlanOptions> {
  const { objective, minConfidence, maxCost, maxRisk, deadlineMs, budgetMs, down, lang: language } = flags;
  const input = (goalOrTool && (await argumentsOf(goalOrTool, flags, cli))) || (await inputsOf(flags.input, cli));
  const bounds = { minConfidence, maxCost, maxRisk, deadlineMs };
  return { ...identityOf(flags), ...bounds, input, objective, budgetMs, down, language };
}
