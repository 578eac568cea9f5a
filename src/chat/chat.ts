import type { Principal } from "../model/principal.js";
import { type Checklist, isUnderWay } from "../plan-mode/checklist.js";
import { parseInput, reworkInput, taskInput } from "../plan-mode/inputs.js";
import { accept, discard, enter, rework } from "../plan-mode/lifecycle.js";
import { compacted } from "./compaction.js";
import { type ChatParts, endCall, keyOf, type Stop, Stretch } from "./loop.js";
import { NOTES } from "./prompts.js";

/** What the person can do in a conversation. None of it is within the model's reach. */
export class Chat {
  readonly #parts: ChatParts;
  readonly #person: Principal;

  constructor(parts: ChatParts, person: Principal) {
    this.#parts = parts;
    this.#person = person;
  }

  get folder(): string {
    return this.#parts.transcript.state.folder;
  }

  /** It was stopped, or killed, with work in hand. */
  get isUnfinished(): boolean {
    return this.#parts.transcript.state.working;
  }

  plan(): Promise<Checklist | undefined> {
    return this.#parts.desk.read();
  }

  /** Lets the agent work until it needs the person. */
  advance(): Promise<Stop> {
    return new Stretch(this.#parts).run();
  }

  /** Words about a plan that waits ask for it to be reworked. They never accept it. */
  async say(text: string): Promise<void> {
    if ((await this.plan())?.phase === "proposed") return this.rework({ note: text });
    await this.#tell("user", text);
  }

  async enterPlanMode(words: string): Promise<void> {
    const { task } = parseInput(taskInput, { task: words });
    await this.#parts.desk.change((plan) => enter(plan, task));
    await this.#tell("user", task);
  }

  async accept(fingerprint: string): Promise<void> {
    await this.#parts.desk.change((plan) => accept(plan, this.#person, fingerprint));
    await this.#tell("note", NOTES.accepted);
  }

  async rework(given: { step?: number | undefined; note: string }): Promise<void> {
    const wish = parseInput(reworkInput, given);
    await this.#parts.desk.change((plan) => rework(plan, this.#person, wish));
    await this.#tell("note", NOTES.reworked);
  }

  /** The agent is stopped first: once the plan is gone, nothing ties its hands. */
  async discard(): Promise<void> {
    discard(await this.plan(), this.#person);
    await this.#tell("note", NOTES.discarded, false);
    await this.#parts.desk.change((plan) => discard(plan, this.#person));
  }

  /** For a plan that was entered by a process which died before it could say so. */
  async wake(): Promise<void> {
    if (!this.isUnfinished && isUnderWay(await this.plan())) await this.#tell("note", NOTES.carryOn);
  }

  /** Returns how many entries were folded. */
  async compact(): Promise<number> {
    const { transcript } = this.#parts;
    const before = transcript.state.entries.length;
    await transcript.save(compacted(transcript.state));
    return before - transcript.state.entries.length;
  }

  /** Forgets the conversation and its plan. Its runs stay in the journal. */
  async restart(folder: string): Promise<void> {
    await this.#withdrawCalls();
    await this.#parts.transcript.restart(folder);
    await this.#parts.desk.clear();
  }

  async #tell(role: "user" | "note", text: string, working = true): Promise<void> {
    await this.#withdrawCalls();
    await this.#parts.transcript.append({ role, text }, { working });
  }

  async #withdrawCalls(): Promise<void> {
    const { transcript, toolbox } = this.#parts;
    for (let call = transcript.pendingCall; call !== undefined; call = transcript.pendingCall) {
      await endCall(this.#parts, call, await toolbox.withdraw(call.name, call.input, keyOf(this.#parts, call)));
    }
  }
}
