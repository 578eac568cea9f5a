import { createInterface } from "node:readline";
import type { Chat } from "../../chat/chat.js";
import type { Confirm } from "../../chat/governed-calls.js";
import type { Stop } from "../../chat/loop.js";
import { openChat } from "../../chat/open.js";
import type { AllowSecret } from "../../chat/workspace/folder.js";
import { RumoError } from "../../model/diagnostic.js";
import { isUnderWay } from "../../plan-mode/checklist.js";
import { stateOf } from "../../plan-mode/deciding.js";
import type { Cli } from "../cli.js";
import type { ChatFlags } from "../commands/chat.js";
import { EXIT } from "../exit-status.js";
import { identityOf } from "../flags/common.js";
import { askDecision } from "../terminal/prompt.js";
import { bold, dim, yellow } from "../terminal/text.js";
import { chatConfirmationView } from "../views/chat.js";
import { checklistView } from "../views/checklist.js";
import { errorView } from "../views/diagnostics.js";
import { askLine, askYesOrNo } from "./asking.js";
import { ChatDisplay } from "./display.js";
import { Talk } from "./talk.js";

const LEAVING = /^\/(exit|quit)$/i;

function exitFor(stop: Stop): number {
  if (stop.reason === "proposed" || stop.reason === "waiting") return EXIT.waiting;
  if (stop.reason !== "finished") return stop.reason === "answered" ? EXIT.done : EXIT.failed;
  return stop.plan.steps.some(({ status }) => status === "failed") ? EXIT.failed : EXIT.done;
}

function confirmer(cli: Cli, display: ChatDisplay, flags: ChatFlags): Confirm {
  return async (run, confirmation) => {
    cli.throwIfClosing();
    if (flags.yes) return "approve";
    display.printPanel();
    display.print([...chatConfirmationView(run, confirmation, cli.screen), ""]);
    if (!cli.output.canPrompt) return "later";
    const decision = await askDecision();
    display.resume();
    return decision;
  };
}

function secretAllower(cli: Cli, display: ChatDisplay, flags: ChatFlags): AllowSecret {
  return async (path) => {
    cli.throwIfClosing();
    if (flags.yes) return true;
    if (!cli.output.canPrompt) return false;
    const warning = " usually holds secrets. What the agent reads is sent to the model, and stored.";
    display.print(["", [bold(path), yellow(warning)]]);
    const isAllowed = await askYesOrNo("Let it read this file? [y]es, or Enter for no: ");
    display.resume();
    return isAllowed;
  };
}

async function interact(cli: Cli, chat: Chat, talk: Talk): Promise<number> {
  const { output } = cli;
  output.print([[bold("Rumo"), ` in ${chat.folder}`, dim(" · /help lists the commands")]]);
  const plan = await chat.plan();
  if (isUnderWay(plan)) output.print(checklistView(plan, cli.screen));
  // The person may have stopped it on purpose, so it does not start by itself.
  let onEnter = chat.isUnfinished || isUnderWay(plan) ? "/continue" : "";
  if (onEnter !== "") output.print(["", "This conversation has work in hand. Enter carries it on."]);
  const history: string[] = [];
  for (;;) {
    output.print([""]);
    const line = await askLine("rumo> ", history);
    if (line === undefined || LEAVING.test(line)) return EXIT.done;
    const message = line || onEnter;
    onEnter = "";
    try {
      if (message !== "") await talk.hear(message);
    } catch (error) {
      cli.throwIfClosing();
      if (!(error instanceof RumoError) || error.code === "CONVERSATION_MOVED") throw error;
      output.note(errorView(error));
    }
  }
}

/** Each line of a pipe is a message. With none, the work in hand is carried on. */
async function* messagesOf(message: string | undefined): AsyncGenerator<string> {
  if (message !== undefined) return yield message.trim();
  let isEmpty = true;
  for await (const line of process.stdin.isTTY ? [] : createInterface({ input: process.stdin })) {
    if (LEAVING.test(line.trim())) return;
    if (line.trim() === "") continue;
    isEmpty = false;
    yield line.trim();
  }
  if (isEmpty) yield "/continue";
}

export async function converse(cli: Cli, flags: ChatFlags, message: string | undefined): Promise<number> {
  const rumo = await cli.open("optional");
  const display = new ChatDisplay(cli);
  cli.defer(() => display.close());
  const chat = await openChat(await cli.openContext("optional"), {
    ...identityOf(flags),
    folder: flags.workspace ?? ".",
    conversation: flags.conversation,
    fresh: flags.new,
    maxModelCalls: flags.maxModelCalls,
    confirm: confirmer(cli, display, flags),
    allowSecret: secretAllower(cli, display, flags),
    onEvent: (event) => display.follow(event),
  });
  display.pause();
  const talk = new Talk({ cli, rumo, chat, display, flags });
  if (message === undefined && cli.output.canPrompt) return interact(cli, chat, talk);

  for await (const line of messagesOf(message)) await talk.hear(line);
  const { stop } = talk;
  const plan = await chat.plan();
  const document = {
    conversation: flags.conversation,
    status: stop.reason,
    messages: display.messages,
    warnings: display.warnings.length > 0 ? display.warnings : undefined,
    calls: display.calls,
    plan: plan && stateOf(plan),
    run: stop.reason === "waiting" ? stop.run : undefined,
  };
  cli.output.result(document, () => []);
  return exitFor(stop);
}
