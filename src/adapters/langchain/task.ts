import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { canonicalText, decodeValue, encodeValue } from "../../model/codec.js";
import { digestOf } from "../../model/digest.js";
import type { Requester } from "../requester.js";
import { ARGS, type CallConfig, isInMessages, OUTER_RUN, type RunConfig } from "./graph.js";

const REQUESTER = "rumo:requester";
const INPUT = "rumo:input";

/** Where a checkpointer files a step. */
interface StepConfig {
  configurable?: Record<string, unknown>;
}

/** One call of a task, which is the same in every attempt. */
export interface StoredCall {
  storedAs: string;
  /** As it was first parsed. A schema may not give the same twice, and another input would be another write. */
  input: unknown;
  /** Nothing unless the call has been made before. */
  firstMadeFor: Requester | undefined;
  keep(requester: Requester): Promise<void>;
}

/**
 * A task of a graph that has a checkpointer. LangGraph resumes a task by running it again, under whatever configuration
 * it is given then. So each call's requester and input are kept with the step's checkpoint, as the pending writes of
 * tasks that do not exist, which the graph ignores.
 */
export class Task {
  static readonly #byScratchpad = new WeakMap<object, Task>();
  readonly #saver: BaseCheckpointSaver;
  readonly #step: StepConfig;
  readonly #path: unknown;
  readonly #counts = new Map<string, number>();
  readonly #calls: Promise<unknown>[] = [];
  #kept: Promise<Map<string, unknown>> | undefined;
  #attempt = 1;

  private constructor({ configurable = {}, metadata }: RunConfig) {
    // A task's namespace is its graph's, and then its own name.
    const namespace = String(configurable.checkpoint_ns).split("|").slice(0, -1).join("|");
    const { thread_id, checkpoint_map } = configurable;
    this.#saver = configurable.__pregel_checkpointer;
    this.#step = { configurable: { thread_id, checkpoint_ns: namespace, checkpoint_id: checkpoint_map?.[namespace] } };
    this.#path = metadata?.langgraph_path ?? null;
  }

  static of(config: CallConfig): Task | undefined {
    const scratchpad: object | undefined = config.configurable?.__pregel_scratchpad;
    if (!config.configurable?.__pregel_checkpointer || scratchpad === undefined) return undefined;
    const task = Task.#byScratchpad.get(scratchpad) ?? new Task(config);
    Task.#byScratchpad.set(scratchpad, task);
    // A retry policy runs the node again with the same scratchpad, and its calls are the same calls.
    const attempt = config.executionInfo?.nodeAttempt ?? 1;
    if (attempt > task.#attempt) {
      task.#attempt = attempt;
      task.#counts.clear();
    }
    return task;
  }

  /** A call with no id is known by its place among the task's calls of that tool. */
  async storedCall(tool: string, parsed: unknown, config: CallConfig): Promise<StoredCall> {
    const callId = config.toolCall?.id;
    const isAsked = Boolean(callId) && isInMessages(config);
    // What a governed tool calls is counted apart, since that tool is not run again once it has its result.
    const name = JSON.stringify([tool, callId || this.#path, config.configurable?.[OUTER_RUN]]);
    const id = this.#nextId(name);
    // Arguments that have been edited make another call. The model's own is one call, however often it is made.
    const withArgs = name + textOf(config[ARGS], parsed);
    const inputId = isAsked && config[ARGS] === config.toolCall?.args ? idOf(withArgs, 1) : this.#nextId(withArgs);

    this.#kept ??= this.#read();
    const kept = await this.#kept;
    const keep = async (key: string, channel: string, value: unknown): Promise<void> => {
      kept.set(key, value);
      await this.#saver.putWrites(this.#step, [[channel, value]], key).catch((error: unknown) => {
        kept.delete(key);
        throw error;
      });
    };
    const firstInput = kept.get(inputId) as string | undefined;
    if (firstInput === undefined) await keep(inputId, INPUT, encodeValue(parsed));
    return {
      // A task's id comes from its checkpoint, so it names one step of one thread, however often that is resumed.
      storedAs: JSON.stringify([config.configurable?.__pregel_task_id, isAsked ? callId : id]),
      input: firstInput === undefined ? parsed : decodeValue(firstInput),
      firstMadeFor: kept.get(id) as Requester | undefined,
      keep: (requester) => keep(id, REQUESTER, requester),
    };
  }

  add(call: Promise<unknown>): void {
    this.#calls.push(call);
  }

  /** An interrupt ends the task at once, and would leave its other calls running behind the program's back. */
  async settled(): Promise<void> {
    for (let ended = 0; ended < this.#calls.length; ) ended = (await Promise.allSettled(this.#calls)).length;
  }

  #nextId(name: string): string {
    const count = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, count);
    return idOf(name, count);
  }

  async #read(): Promise<Map<string, unknown>> {
    const kept = new Map<string, unknown>();
    for (let step: StepConfig | undefined = this.#step; step !== undefined; ) {
      const saved = await this.#saver.getTuple(step);
      for (const [id, channel, value] of saved?.pendingWrites ?? [])
        if (channel === REQUESTER || channel === INPUT) kept.set(id, value);
      // `updateState` and a replay put the same step under a new checkpoint.
      const isCopy: boolean = saved?.metadata?.source === "update" || saved?.metadata?.source === "fork";
      step = isCopy ? saved?.parentConfig : undefined;
    }
    return kept;
  }
}

/** A program may pass arguments that cannot be stored. Then only what the schema makes of them tells calls apart. */
function textOf(args: unknown, parsed: unknown): string {
  try {
    return canonicalText(args);
  } catch {
    return canonicalText(parsed);
  }
}

/** A checkpointer may take nothing but a UUID. */
function idOf(name: string, count: number): string {
  return digestOf([name, count])
    .slice(0, 32)
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
