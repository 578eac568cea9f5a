import type { Models } from "../handlers/models/configuration.js";
import { RumoError } from "../model/diagnostic.js";
import { jsonText } from "../model/json.js";
import type { Run } from "../model/run.js";
import type { Checklist } from "../plan-mode/checklist.js";
import type { Desk } from "../plan-mode/desk.js";
import { draftOfText } from "../plan-mode/draft-text.js";
import { asReminder } from "../plan-mode/marking.js";
import { accountOf, reminderOf } from "../plan-mode/reminder.js";
import { inRole } from "../plan-mode/role-models.js";
import { bounded } from "./compaction.js";
import { type Conversation, keyOfCall, type ToolCall, type Transcript } from "./conversation.js";
import { type Turn, takeModelTurn } from "./model-turn.js";
import { NOTES, SYSTEM_PROMPTS } from "./prompts.js";
import { type ChatRole, refusedAnswer, type ToolAnswer, type Toolbox } from "./toolbox.js";

const MOST_CORRECTIONS_IN_A_ROW = 2;
const MOST_CALLS_IN_AN_ANSWER = 25;
const LONGEST_RESULT = 48_000;

export type ChatEvent =
  | { type: "thinking"; role: ChatRole }
  | { type: "said"; text: string }
  | { type: "cutOff" }
  | { type: "calling"; call: ToolCall }
  | { type: "called"; call: ToolCall; answer: ToolAnswer }
  | { type: "plan"; plan: Checklist | undefined };

/** Why the agent has stopped. */
export type Stop =
  | { reason: "answered" | "stalled" | "limit" }
  | { reason: "proposed" | "finished"; plan: Checklist }
  | { reason: "waiting"; run: Run };

export interface ChatParts {
  transcript: Transcript;
  desk: Desk;
  toolbox: Toolbox;
  models: Models;
  maxModelCalls: number;
  onEvent(event: ChatEvent): void;
}

export function keyOf({ transcript }: ChatParts, call: ToolCall): string {
  return keyOfCall(transcript.state, call.id);
}

export async function endCall(parts: ChatParts, call: ToolCall, answer: ToolAnswer): Promise<void> {
  const whole = jsonText(answer.body);
  const json = whole.length <= LONGEST_RESULT ? whole : `${whole.slice(0, LONGEST_RESULT)}… (cut: ask for less)`;
  await parts.transcript.endCall(call, {
    json,
    isError: answer.problem !== undefined,
    endedRun: answer.hasEnded ? answer.runId : undefined,
  });
  parts.onEvent({ type: "called", call, answer });
}

/** A signature vouches for a whole answer, so what is left of one goes back as plain text. */
function withoutCalls(turn: Turn): Turn {
  return turn.calls.length === 0 && !turn.truncated ? turn : { ...turn, calls: [], original: undefined };
}

/**
 * One stretch of the agent's work, until it needs the person. Each move is chosen from what is stored, and an answer
 * is stored before its calls are made, so a new process carries on exactly where a killed one was.
 */
export class Stretch {
  readonly #parts: ChatParts;
  #modelCalls = 0;
  #corrections = 0;

  constructor(parts: ChatParts) {
    this.#parts = parts;
  }

  async run(): Promise<Stop> {
    for (;;) {
      const stop = await this.#move();
      if (stop !== undefined) return stop;
    }
  }

  async #move(): Promise<Stop | undefined> {
    const { transcript, desk, maxModelCalls, onEvent } = this.#parts;
    const plan = await desk.read();
    onEvent({ type: "plan", plan });
    const owesSummary = plan?.phase === "finished" && transcript.state.summarised !== plan.id;
    const call = transcript.pendingCall;
    if (call !== undefined) return this.#call(call, owesSummary);
    if (owesSummary) return this.#summarise(plan);
    if (plan?.phase === "proposed") return { reason: "proposed", plan };
    if (!transcript.state.working) return { reason: "answered" };
    if (this.#modelCalls >= maxModelCalls) return { reason: "limit" };
    return this.#think(plan);
  }

  async #call(call: ToolCall, hasPlanEnded: boolean): Promise<Stop | undefined> {
    this.#parts.onEvent({ type: "calling", call });
    const answer = hasPlanEnded
      ? refusedAnswer("PLAN_ENDED", "The plan has ended, so this call was not made.")
      : await this.#parts.toolbox.call(call.name, call.input, keyOf(this.#parts, call));
    if ("waiting" in answer) return { reason: "waiting", run: answer.waiting };
    await endCall(this.#parts, call, answer);
    return undefined;
  }

  async #ask(role: ChatRole, reminder: string | undefined): Promise<Turn> {
    const { transcript, toolbox, models, onEvent } = this.#parts;
    const shorter = bounded(transcript.state);
    if (shorter !== undefined) await transcript.save(shorter);
    onEvent({ type: "thinking", role });
    this.#modelCalls++;
    const request = { system: SYSTEM_PROMPTS[role], conversation: transcript.state, tools: toolbox.offered(role) };
    return takeModelTurn(inRole(models.require(role), role), { ...request, reminder });
  }

  async #think(plan: Checklist | undefined): Promise<Stop | undefined> {
    const isPlanning = plan?.phase === "planning";
    const turn = await this.#ask(isPlanning ? "planner" : "executor", reminderOf(plan));
    const { calls } = turn;
    if (turn.truncated) return this.#correct(turn, NOTES.cutOff);
    if (calls.length > MOST_CALLS_IN_AN_ANSWER) {
      return this.#correct(
        turn,
        `None of those calls was made. Make at most ${MOST_CALLS_IN_AN_ANSWER} in one answer.`,
      );
    }
    if (calls.length === 0 && isPlanning) return this.#submit(turn);
    if (calls.length === 0 && plan?.phase === "active") return this.#correct(turn, NOTES.stepsOpen);
    this.#corrections = 0;
    await this.#record(turn, { working: calls.length > 0 });
    return undefined;
  }

  /** A plan that is written as text goes the same way as one given to the tool. */
  async #submit(turn: Turn): Promise<Stop | undefined> {
    let input: unknown;
    try {
      input = draftOfText(turn.text);
    } catch (error) {
      if (!(error instanceof RumoError)) throw error;
      return this.#correct(turn, error.message);
    }
    await this.#record({ ...turn, text: "", calls: [{ name: "submit_plan", input }] }, { working: true });
    return undefined;
  }

  async #correct(turn: Turn, note: string): Promise<Stop | undefined> {
    const isStalled = ++this.#corrections > MOST_CORRECTIONS_IN_A_ROW;
    await this.#record(withoutCalls(turn), { working: true });
    await this.#parts.transcript.append({ role: "note", text: note });
    return isStalled ? { reason: "stalled" } : undefined;
  }

  async #record({ text, calls: made, original, truncated }: Turn, changes: Partial<Conversation>): Promise<void> {
    const { transcript, onEvent } = this.#parts;
    const calls = made.map((call, position) => ({ id: `call_${transcript.state.revision}_${position}`, ...call }));
    await transcript.append({ role: "assistant", text, calls, original }, changes);
    if (text !== "") onEvent({ type: "said", text });
    if (truncated) onEvent({ type: "cutOff" });
  }

  async #summarise(plan: Checklist): Promise<Stop> {
    const turn = await this.#ask("executor", asReminder([NOTES.summarise, ...accountOf(plan)]));
    await this.#record(withoutCalls(turn), { working: false, summarised: plan.id });
    return { reason: "finished", plan };
  }
}
