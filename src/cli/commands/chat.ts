import { Argument, Option } from "commander";
import type { PlanModeState } from "../../plan-mode/deciding.js";
import type { Rumo } from "../../rumo.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { nonEmpty, usageError, wholeNumberFrom } from "../flags/values.js";

export interface ChatFlags extends CommonFlags {
  workspace?: string;
  conversation: string;
  new?: boolean;
  acceptPlan?: boolean;
  maxModelCalls: number;
}

const chat: CommandDefinition<ChatFlags> = {
  name: "chat",
  summary: "talk to an agent that works on a folder and the catalog, under policy",
  arguments: [new Argument("[message...]", "one message, such as '/plan TASK', in place of a conversation")],
  options: [
    new Option("--workspace <folder>", "the folder that the agent works in (default: this one)").argParser(nonEmpty),
    new Option("--conversation <name>", "the stored conversation to carry on").default("default").argParser(nonEmpty),
    new Option("--new", "forget that conversation and its plan, and start afresh"),
    new Option("--accept-plan", "accept the plans that are proposed, unread"),
    new Option("--max-model-calls <n>", "pause after this many calls with no word from you")
      .default(100)
      .argParser(wholeNumberFrom(1)),
  ],
  async run(cli, flags, words: string[]) {
    const message = words.length === 0 ? undefined : words.join(" ");
    if (message?.trim() === "") throw usageError("The message is empty.");
    return (await import("../chat/converse.js")).converse(cli, flags, message);
  },
};

async function showAfter(
  cli: Cli,
  act: (planMode: Rumo["planMode"]) => Promise<PlanModeState | undefined>,
): Promise<number> {
  const plan = await act((await cli.open("unread")).planMode);
  const { checklistView } = await import("../views/checklist.js");
  const { screen, flags } = cli;
  const user = flags.user === undefined ? [] : ["--user", flags.user];
  const next = (fingerprint: string): string[] => [
    "",
    `Accept it with: ${screen.command("plan-mode", "accept", "--fingerprint", fingerprint, ...user)}`,
  ];
  cli.output.result({ plan: plan ?? null }, () => [
    ...checklistView(plan && { format: 1, ...plan }, screen),
    ...(plan?.fingerprint === undefined ? [] : next(plan.fingerprint)),
  ]);
  return EXIT.done;
}

const show: CommandDefinition = {
  name: "plan-mode show",
  summary: "show the plan of the agents that act for you",
  run: (cli, flags) => showAfter(cli, (planMode) => planMode.show(identityOf(flags))),
};

const accept: CommandDefinition<CommonFlags & { fingerprint: string }> = {
  name: "plan-mode accept",
  summary: "accept the proposed plan",
  options: [new Option("--fingerprint <fingerprint>", "of the plan that you read").makeOptionMandatory()],
  run: (cli, flags) =>
    showAfter(cli, (planMode) => planMode.accept({ ...identityOf(flags), fingerprint: flags.fingerprint })),
};

const rework: CommandDefinition<CommonFlags & { step?: number }> = {
  name: "plan-mode rework",
  summary: "send the proposed plan back",
  arguments: [new Argument("<note>", "what should change")],
  options: [new Option("--step <n>", "the step to rework").argParser(wholeNumberFrom(1))],
  run: (cli, flags, note: string) =>
    showAfter(cli, (planMode) => planMode.rework({ ...identityOf(flags), step: flags.step, note })),
};

const discard: CommandDefinition = {
  name: "plan-mode discard",
  summary: "drop the plan",
  run: (cli, flags) => showAfter(cli, (planMode) => planMode.discard(identityOf(flags))),
};

export const CHAT_COMMANDS: readonly CommandDefinition[] = [chat, show, accept, rework, discard];
