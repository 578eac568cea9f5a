import type { Chat } from "../../chat/chat.js";
import type { Stop } from "../../chat/loop.js";
import { suggestion } from "../../model/nearest.js";
import type { ReviewDecision } from "../../model/run.js";
import { type Checklist, fingerprintOf } from "../../plan-mode/checklist.js";
import type { Rumo } from "../../rumo.js";
import type { Cli } from "../cli.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { usageError } from "../flags/values.js";
import { count } from "../terminal/figures.js";
import { CHAT_HELP, stopView } from "../views/chat.js";
import { checklistView } from "../views/checklist.js";
import { runView } from "../views/run.js";
import { askAboutPlan, type PlanDecision } from "./asking.js";
import type { ChatDisplay } from "./display.js";

interface Setting {
  cli: Cli;
  rumo: Rumo;
  chat: Chat;
  display: ChatDisplay;
  flags: CommonFlags & { acceptPlan?: boolean };
}

function wishOf(words: string): { step?: number; note: string } {
  const [, step, note = ""] = /^(?:(\d+)[.:]?(?:\s+|$))?(.*)$/s.exec(words) ?? [];
  if (note === "") throw usageError("Say what should change, such as: /rework 3 name the files");
  return step === undefined ? { note } : { step: Number(step), note };
}

/** Acts on what the person types. */
export class Talk {
  /** Where the agent last stopped. */
  stop: Stop = { reason: "answered" };
  readonly #setting: Setting;
  readonly #commands: ReadonlyMap<string, (words: string) => Promise<void>>;

  constructor(setting: Setting) {
    this.#setting = setting;
    const { cli, chat, display } = setting;
    const thenWork = (act: (words: string) => Promise<void>) => (words: string) => act(words).then(() => this.#work());
    this.#commands = new Map([
      ["/plan", thenWork((words) => this.#plan(words))],
      ["/rework", thenWork((words) => chat.rework(wishOf(words)))],
      ["/continue", thenWork(() => chat.wake())],
      ["/settle", thenWork((words) => this.#settle(words))],
      ["/approve", (words) => this.#approve(words)],
      ["/discard", () => this.#discard()],
      ["/status", async () => display.print(checklistView(await chat.plan(), cli.screen))],
      ["/compact", async () => display.print([`Compacted ${count(await chat.compact(), "message")}.`])],
      ["/help", async () => display.print(CHAT_HELP)],
    ]);
  }

  async hear(line: string): Promise<void> {
    const [, name, words = ""] = /^(\/[a-z]+)(?:\s+(.*))?$/is.exec(line) ?? [];
    if (name === undefined) return this.#setting.chat.say(line).then(() => this.#work());
    const command = this.#commands.get(name.toLowerCase());
    if (command !== undefined) return command(words);
    throw usageError(`There is no command ${name}.`, suggestion(name, [...this.#commands.keys(), "/exit"]));
  }

  async #work(): Promise<void> {
    const { cli, chat, display } = this.#setting;
    try {
      do {
        this.stop = await chat.advance();
      } while (this.stop.reason === "proposed" && (await this.#decide(this.stop.plan)));
    } finally {
      display.rest();
    }
    cli.throwIfClosing();
    display.print(stopView(this.stop, cli.screen));
  }

  /** Returns whether the agent has more to do. */
  async #decide(plan: Checklist): Promise<boolean> {
    const { cli, chat, display, flags } = this.#setting;
    display.print([...checklistView(plan, cli.screen), ""]);
    let decision: PlanDecision = flags.acceptPlan ? "accept" : "later";
    if (!flags.acceptPlan && cli.output.canPrompt) decision = await askAboutPlan();
    if (decision === "accept") await chat.accept(fingerprintOf(plan));
    if (decision === "discard") await this.#discard();
    if (typeof decision === "object") await chat.rework(wishOf(decision.rework));
    return decision !== "later" && decision !== "discard";
  }

  async #plan(task: string): Promise<void> {
    if (task === "") throw usageError("Name the task, such as: /plan rename the user module");
    await this.#setting.chat.enterPlanMode(task);
  }

  async #discard(): Promise<void> {
    await this.#setting.chat.discard();
    this.stop = { reason: "answered" };
    this.#setting.display.print(["The plan was discarded."]);
  }

  async #settle(words: string): Promise<void> {
    const { rumo, flags } = this.#setting;
    const [, runId = "", fingerprint, decision, reason] =
      /^(\S+)\s+(?:([\da-f]{32})\s+)?(\S+)\s+(.+)$/s.exec(words) ?? [];
    if (reason === undefined)
      throw usageError("Give a run, a decision and a reason: /settle RUN [FINGERPRINT] applied|retry|abandon WHY");
    await rumo.settle(runId, { ...identityOf(flags), decision: decision as ReviewDecision, fingerprint, reason });
  }

  /** The workspace's capabilities exist only in a chat, so `rumo approve` cannot carry their runs on. */
  async #approve(words: string): Promise<void> {
    const { cli, rumo, display, flags } = this.#setting;
    const [runId, fingerprint] = words.split(/\s+/);
    if (!runId || !fingerprint) throw usageError("Name the run and its fingerprint: /approve RUN FINGERPRINT");
    display.print(runView(await rumo.approve(runId, { ...identityOf(flags), fingerprint }), cli.screen));
  }
}
