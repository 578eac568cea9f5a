import { randomUUID } from "node:crypto";
import type { Original } from "../handlers/models/original.js";
import { decodeValue, encodeValue } from "../model/codec.js";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import { type RecordStore, Records } from "../store/versioned-records.js";

export interface ToolCall {
  /** Unique within its conversation, whatever ids the provider gives. */
  id: string;
  name: string;
  input: unknown;
  /** Absent until the call has ended. `endedRun` is the run whose ending it tells. */
  result?: { json: string; isError: boolean; endedRun?: string | undefined };
}

/** A `note` is Rumo's own word to the model. */
export type Entry =
  | { role: "user" | "note"; text: string }
  | { role: "assistant"; text: string; calls: readonly ToolCall[]; original?: Original | undefined };

export interface Conversation {
  /** In the store, format 2 holds each call's input in the codec for values, which keeps long numbers. */
  format: 1 | 2;
  id: string;
  /** Counts its saves, so that two processes cannot both carry it on. */
  revision: number;
  folder: string;
  entries: readonly Entry[];
  /** One line for each thing that compaction dropped, the latest last. */
  earlier: readonly string[];
  /** The ids of the calls that compaction dropped, by which erasure finds their runs. */
  earlierCalls?: readonly string[] | undefined;
  /** In epoch milliseconds. Absent in one that an older version saved. */
  savedAt?: number;
  /** The model owes an answer. */
  working: boolean;
  /** The id of the last plan whose summary was given. */
  summarised?: string | undefined;
}

const KIND = "conversation";

export function conversationsIn(store: RecordStore): Records<Conversation> {
  return new Records(store, KIND, 2);
}

function withInputs(conversation: Conversation, convert: (input: unknown) => unknown): Conversation {
  const entries = conversation.entries.map((entry) =>
    entry.role === "assistant"
      ? { ...entry, calls: entry.calls.map((call) => ({ ...call, input: convert(call.input) })) }
      : entry,
  );
  return { ...conversation, format: 2, entries };
}

/** All of a tenant's, each with its record's id, its user and its name. */
export async function storedConversations(
  store: RecordStore,
  tenant: string,
): Promise<{ id: string; user: string; name: string; conversation: Conversation }[]> {
  return (await store.listRecords<Conversation>(tenant, KIND)).map(({ id, body }) => {
    const [user, name] = JSON.parse(id) as [string, string];
    return { id, user, name, conversation: body };
  });
}

export function callIdsOf({ entries, earlierCalls = [] }: Pick<Conversation, "entries" | "earlierCalls">): string[] {
  const calls = entries.flatMap((entry) => (entry.role === "assistant" ? entry.calls : []));
  return [...earlierCalls, ...calls.map(({ id }) => id)];
}

/** The key of a call's run. */
export function keyOfCall({ id }: Conversation, callId: string): string {
  return `chat:${id}:${callId}`;
}

/** A conversation, stored after every change. */
export class Transcript {
  readonly #records: Records<Conversation>;
  readonly #tenant: string;
  readonly #id: string;
  #state: Conversation;

  private constructor(store: RecordStore, { tenant, user }: Principal, name: string, folder: string) {
    this.#records = conversationsIn(store);
    this.#tenant = tenant;
    this.#id = JSON.stringify([user, name]);
    this.#state = { format: 2, id: randomUUID(), revision: 0, folder, entries: [], earlier: [], working: false };
  }

  static async open(store: RecordStore, principal: Principal, name: string, folder: string): Promise<Transcript> {
    const transcript = new Transcript(store, principal, name, folder);
    const stored = await transcript.#records.get(principal.tenant, transcript.#id);
    if (stored !== undefined) {
      transcript.#state = withInputs(stored, (input) => (stored.format === 1 ? input : decodeValue(String(input))));
    }
    return transcript;
  }

  get state(): Conversation {
    return this.#state;
  }

  /** The first call of the last answer that has not ended. */
  get pendingCall(): ToolCall | undefined {
    const last = this.#state.entries.at(-1);
    return last?.role === "assistant" ? last.calls.find(({ result }) => result === undefined) : undefined;
  }

  async save(changes: Partial<Conversation>): Promise<void> {
    const { id, revision } = this.#state;
    const next = { ...this.#state, ...changes, revision: revision + 1, savedAt: Date.now() };
    await this.#records.update(this.#tenant, this.#id, (stored) => {
      const isCurrent = stored === undefined ? revision === 0 : stored.revision === revision && stored.id === id;
      if (isCurrent) return withInputs(next, encodeValue);
      const message =
        "Another process has carried this conversation on, or erased it. Start again, or name another --conversation.";
      throw new RumoError("conflict", "CONVERSATION_MOVED", message);
    });
    this.#state = next;
  }

  append(entry: Entry, changes: Partial<Conversation> = {}): Promise<void> {
    return this.save({ entries: [...this.#state.entries, entry], ...changes });
  }

  endCall(call: ToolCall, result: NonNullable<ToolCall["result"]>): Promise<void> {
    const ended = (entry: Entry): Entry =>
      entry.role === "assistant" && entry.calls.includes(call)
        ? { ...entry, calls: entry.calls.map((each) => (each === call ? { ...call, result } : each)) }
        : entry;
    return this.save({ entries: this.#state.entries.map(ended) });
  }

  restart(folder: string): Promise<void> {
    return this.save({
      id: randomUUID(),
      folder,
      entries: [],
      earlier: [],
      earlierCalls: [],
      working: false,
      summarised: undefined,
    });
  }
}
