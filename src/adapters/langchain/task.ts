import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { digestOf } from "../../model/digest.js";
import type { Requester } from "../requester.js";
import { isInMessages, OUTER_RUN, type RunConfig } from "./graph.js";

const CHANNEL = "rumo:requester";

/** Where a checkpointer files a step. */
interface StepConfig {
  configurable?: Record<string, unknown>;
}

/** One call of a task, which is the same in every attempt. */
export interface StoredCall {
  storedAs: string;
  /** Nothing unless the call has been made before. */
  firstMadeFor: Requester | undefined;
  keep(requester: Requester): Promise<void>;
}

/**
 * One attempt at a task of a graph that has a checkpointer. LangGraph resumes a task by running it again, under whatever
 * configuration it is given then. So each call's requester is kept with the step's checkpoint, as the pending write of a
 * task that does not exist, which the graph ignores.
 */
export class Task {
  static readonly #byScratchpad = new WeakMap<object, Task>();
  readonly #saver: BaseCheckpointSaver;
  readonly #step: StepConfig;
  readonly #path: unknown;
  readonly #counts = new Map<string, number>();
  readonly #calls: Promise<unknown>[] = [];
  #kept: Promise<Map<string, Requester>> | undefined;

  private constructor({ configurable = {}, metadata }: RunConfig) {
    // A task's namespace is its graph's, and then its own name.
    const namespace = String(configurable.checkpoint_ns).split("|").slice(0, -1).join("|");
    const { thread_id, checkpoint_map } = configurable;
    this.#saver = configurable.__pregel_checkpointer;
    this.#step = { configurable: { thread_id, checkpoint_ns: namespace, checkpoint_id: checkpoint_map?.[namespace] } };
    this.#path = metadata?.langgraph_path ?? null;
  }

  static of(config: RunConfig): Task | undefined {
    const scratchpad: object | undefined = config.configurable?.__pregel_scratchpad;
    if (!config.configurable?.__pregel_checkpointer || scratchpad === undefined) return undefined;
    const task = Task.#byScratchpad.get(scratchpad) ?? new Task(config);
    Task.#byScratchpad.set(scratchpad, task);
    return task;
  }

  /** A call with no id is known by its place among the task's calls of that tool. */
  async storedCall(tool: string, config: RunConfig): Promise<StoredCall> {
    const callId = config.toolCall?.id;
    // What a governed tool calls is counted apart, since that tool is not run again once it has its result.
    const name = JSON.stringify([tool, callId || this.#path, config.configurable?.[OUTER_RUN]]);
    const count = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, count);
    const id = asTaskId(digestOf([name, count]));
    // A task's id comes from its checkpoint, so it names one step of one thread, however often that is resumed.
    const storedAs = JSON.stringify([
      config.configurable?.__pregel_task_id,
      callId && isInMessages(config) ? callId : id,
    ]);
    this.#kept ??= this.#read();
    return {
      storedAs,
      firstMadeFor: (await this.#kept).get(id),
      keep: (requester) => this.#saver.putWrites(this.#step, [[CHANNEL, requester]], id),
    };
  }

  add(call: Promise<unknown>): void {
    this.#calls.push(call);
  }

  /** An interrupt ends the task at once, and would leave its other calls running behind the program's back. */
  async settled(): Promise<void> {
    for (let ended = 0; ended < this.#calls.length; ) ended = (await Promise.allSettled(this.#calls)).length;
  }

  async #read(): Promise<Map<string, Requester>> {
    const kept = new Map<string, Requester>();
    for (let step: StepConfig | undefined = this.#step; step !== undefined; ) {
      const saved = await this.#saver.getTuple(step);
      for (const [id, channel, requester] of saved?.pendingWrites ?? [])
        if (channel === CHANNEL) kept.set(id, requester as Requester);
      // `updateState` and a replay put the same step under a new checkpoint.
      const isCopy: boolean = saved?.metadata?.source === "update" || saved?.metadata?.source === "fork";
      step = isCopy ? saved?.parentConfig : undefined;
    }
    return kept;
  }
}

/** A checkpointer may take nothing but a UUID. */
function asTaskId(digest: string): string {
  return digest.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
