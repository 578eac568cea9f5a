import { type Agent, type AgentInputItem, getCurrentSpan, type RunContext } from "@openai/agents";
import type { Answer } from "../../calls/conversation.js";
import { isRecord } from "../../model/facts.js";

/**
 * The results that one agent's model has been given in one run. The SDK shows a tool no messages, so they are gathered
 * from the agent's events: the input that it started with, and each result since.
 */
export class Transcript {
  #started: Answer[] = [];
  #since: Answer[] = [];
  /** Of the step under way. The model has not seen them yet. */
  #unseen: Omit<Answer, "step">[] = [];
  #attempt: object | undefined;

  get answers(): Answer[] {
    return [...this.#started, ...this.#since];
  }

  start(items: readonly AgentInputItem[]): void {
    this.#started = answersIn(items);
    this.#since = [];
    this.#unseen = [];
  }

  add(answer: Omit<Answer, "step">): void {
    this.#unseen.push(answer);
  }

  /** The model is about to be asked. A step that failed is lost from the run's state, so its results are not given. */
  beginStep(): void {
    const attempt = agentSpan();
    const step = (this.answers.at(-1)?.step ?? 0) + 1;
    if (attempt !== undefined && attempt === this.#attempt)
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

  answersOf(runContext: RunContext): Answer[] {
    return this.#current.get(runContext)?.answers ?? [];
  }

  beginStep(runContext: RunContext, agent: Agent): void {
    const transcript = this.#of(runContext, agent);
    transcript.beginStep();
    this.#current.set(runContext, transcript);
  }

  #of(runContext: RunContext, agent: Agent): Transcript {
    const runs = this.#byAgent.get(agent) ?? this.#listenTo(agent);
    const transcript = runs.get(runContext) ?? new Transcript();
    runs.set(runContext, transcript);
    return transcript;
  }

  #listenTo(agent: Agent): WeakMap<RunContext, Transcript> {
    const runs = new WeakMap<RunContext, Transcript>();
    this.#byAgent.set(agent, runs);
    agent.on("agent_start", (runContext, _agent, items) => this.#of(runContext, agent).start(items ?? []));
    agent.on("agent_tool_end", (runContext, { name }, output, { toolCall }) => {
      if (toolCall.type === "function_call")
        this.#of(runContext, agent).add({
          tool: name,
          callId: toolCall.callId,
          input: parsed(toolCall.arguments),
          output,
        });
    });
    return runs;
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

/** Nothing for a text that is no JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
