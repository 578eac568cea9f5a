import type { ChatEvent } from "../../chat/loop.js";
import type { Checklist } from "../../plan-mode/checklist.js";
import type { Cli } from "../cli.js";
import { showLive } from "../terminal/live-region.js";
import { isTerminal } from "../terminal/output.js";
import { cyan, dim, type Text, yellow } from "../terminal/text.js";
import { calledView, saidView } from "../views/chat.js";
import { checklistView } from "../views/checklist.js";

const CUT_OFF = "The model's answer was cut off at its limit of tokens. No call in it was made.";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Prints what the agent does, above a panel that follows the plan. It also keeps what `--json` reports. */
export class ChatDisplay {
  readonly messages: string[] = [];
  readonly warnings: string[] = [];
  readonly calls: { tool: string; ok: boolean; error?: string | undefined; runId?: string | undefined }[] = [];
  readonly #cli: Cli;
  #plan: Checklist | undefined;
  #printedPlan = "";
  #activity = "Working";
  #isCalling = false;
  #stopLive: (() => void) | undefined;

  constructor(cli: Cli) {
    this.#cli = cli;
  }

  follow(event: ChatEvent): void {
    this.#isCalling = event.type === "calling";
    if (event.type === "plan") {
      this.#plan = event.plan;
      this.#activity = "Working";
    } else if (event.type === "thinking") {
      this.#activity = event.role === "planner" ? "Planning" : "Thinking";
    } else if (event.type === "calling") {
      this.#activity = `Calling ${event.call.name}`;
    } else if (event.type === "said") {
      this.messages.push(event.text);
      this.print(saidView(event.text, this.#cli.screen));
    } else if (event.type === "cutOff") {
      this.warnings.push(CUT_OFF);
      this.print([yellow(CUT_OFF)]);
    } else {
      const { problem, runId } = event.answer;
      this.calls.push({ tool: event.call.name, ok: problem === undefined, error: problem, runId });
      this.print(calledView(event.call, event.answer, this.#cli.screen));
    }
    this.resume();
  }

  /** The live panel makes way, until the agent next does something. */
  print(lines: readonly Text[]): void {
    if (lines.length === 0) return;
    this.pause();
    this.#cli.output.print(lines);
  }

  /** Leaves the panel on the screen while the person is asked, if it has changed since it was last left there. */
  printPanel(): void {
    const state = JSON.stringify(this.#plan);
    if (state !== this.#printedPlan) this.print(this.#panel());
    this.#printedPlan = state;
  }

  resume(): void {
    if (this.#cli.output.json || !isTerminal(process.stderr)) return;
    this.#stopLive ??= showLive((frame) => [
      ...this.#panel(),
      [cyan(SPINNER.charAt(frame % SPINNER.length)), dim(` ${this.#activity}…`)],
    ]);
  }

  pause(): void {
    this.#stopLive?.();
    this.#stopLive = undefined;
  }

  /** The agent has stopped, so no call is in flight. */
  rest(): void {
    this.#isCalling = false;
    this.pause();
  }

  /** Closing waits for a write, and a command may take minutes. */
  close(): void {
    this.pause();
    if (!this.#isCalling) return;
    this.#cli.output.note(["", dim("Stopping once the call in flight has ended. Ctrl-C again stops at once.")]);
  }

  #panel(): Text[] {
    return this.#plan?.phase === "active" ? checklistView(this.#plan, this.#cli.screen) : [];
  }
}
