import {
  type Agent,
  type AgentInputItem,
  getCurrentSpan,
  type RunContext,
  type Runner,
  type RunState,
} from "@openai/agents";
import type { Answer } from "../../calls/conversation.js";
import { isRecord } from "../../model/facts.js";
import { parsed } from "./input.js";

/**
 * The results that one agent's model has been given in one run. The SDK shows a tool no messages, so they are gathered
 * from the runner's events: the input that it started with, and each result since. A resumed run has them in its state.
 */
export class Transcript {
  #started: Answer[] = [];
  #since: Answer[] = [];
  /** Of the step under way. The model has not seen them yet. */
  #unseen: Omit<Answer, "step">[] = [];
  #attempt: object | undefined;
  #resumed: { history: AgentInputItem[] } | undefined;

  get answers(): Answer[] {
    return [...this.#started, ...this.#since];
  }

  start(items: readonly AgentInputItem[]): void {
    this.#started = answersIn(items);
    this.#since = [];
    this.#unseen = [];
    this.#resumed = undefined;
  }

  /** Its history counts from the next step on, since the model has not seen the results of the one that was interrupted. */
  resume(state: { history: AgentInputItem[] }): void {
    this.#resumed = state;
  }

  add(answer: Omit<Answer, "step">): void {
    this.#unseen.push(answer);
  }

  /** The model is about to be asked. A step that failed is lost from the run's state, so its results are not given. */
  beginStep(): void {
    const attempt = agentSpan();
    const step = (this.answers.at(-1)?.step ?? 0) + 1;
    if (this.#resumed !== undefined) [this.#started, this.#since] = [answersIn(this.#resumed.history), []];
    else if (attempt !== undefined && attempt === this.#attempt)
      this.#since.push(...this.#unseen.map((answer) => ({ ...answer, step })));
    this.#unseen = [];
    this.#attempt = attempt;
  }
}

/** Each call of `run` has a span of its own, also with tracing off. */
function agentSpan(): object | undefined {
  let span = getCurrentSpan() ?? undefined;
  while (span !== undefined && span.spanData.type !== "agent") span = span.previousSpan;
  return span;
}

export class Transcripts {
  readonly #byAgent = new WeakMap<Agent, WeakMap<RunContext, Transcript>>();
  /** The one whose model was asked last, since a tool is not told which agent calls it. */
  readonly #current = new WeakMap<RunContext, Transcript>();

  /** Nothing for a run that no followed runner makes. */
  of(runContext: RunContext): Transcript | undefined {
    return this.#current.get(runContext);
  }

  beginStep(runContext: RunContext, agent: Agent): void {
    if (this.#current.has(runContext)) this.#turnTo(runContext, agent).beginStep();
  }

  resume(state: RunState<unknown, Agent>): void {
    this.#turnTo(state._context, state.currentAgent).resume(state);
  }

  listenTo(runner: Runner): void {
    runner.on("agent_start", (runContext, agent, items) => this.#turnTo(runContext, agent as Agent).start(items ?? []));
    runner.on("agent_tool_end", (runContext, agent, { name }, output, { toolCall }) => {
      if (toolCall.type !== "function_call") return;
      const answer = { tool: name, callId: toolCall.callId, input: parsed(toolCall.arguments), output };
      this.#byAgent
        .get(agent as Agent)
        ?.get(runContext)
        ?.add(answer);
    });
  }

  #turnTo(runContext: RunContext, agent: Agent): Transcript {
    const runs = this.#byAgent.get(agent) ?? new WeakMap<RunContext, Transcript>();
    this.#byAgent.set(agent, runs);
    const transcript = runs.get(runContext) ?? new Transcript();
    runs.set(runContext, transcript);
    this.#current.set(runContext, transcript);
    return transcript;
  }
}

function answersIn(items: readonly AgentInputItem[]): Answer[] {
  const answers: Answer[] = [];
  const inputs = new Map<string, unknown>();
  let step = 0;
  for (const item of items) {
    if (item.type === "function_call") {
      inputs.set(item.callId, parsed(item.arguments));
      step++;
    }
    if (item.type !== "function_call_result" || item.status !== "completed") continue;
    const { name: tool, callId, output } = item;
    const text = isRecord(output) && output.type === "text" ? output.text : output;
    answers.push({ step, tool, callId, input: inputs.get(callId), output: text });
  }
  return answers;
}
