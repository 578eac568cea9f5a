import { stringifyJson } from "../model/json.js";
import { oneLine } from "../plan-mode/reminder.js";
import { type Conversation, callIdsOf, type Entry } from "./conversation.js";

/** In characters. */
const LONGEST_HISTORY = 160_000;
const KEPT_HISTORY = 60_000;
const MOST_LINES = 100;

type History = Pick<Conversation, "entries" | "earlier" | "earlierCalls">;

function sizeOf(value: unknown): number {
  return stringifyJson(value).length;
}

function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)}…`;
}

function linesOf(entry: Entry): string[] {
  if (entry.role === "user") return [`user: ${cut(oneLine(entry.text), 1000)}`];
  if (entry.role !== "assistant") return [];
  const calls = entry.calls.map(
    ({ name, input, result }) => `${result?.isError ? "failed" : "done"}: ${name} ${cut(stringifyJson(input), 120)}`,
  );
  return entry.text === "" ? calls : [`you: ${cut(oneLine(entry.text), 200)}`, ...calls];
}

/** Keeps the last entry, and as many before it as fit in `room`. The rest become a line each. It calls no model. */
export function compacted({ entries, earlier, earlierCalls }: History, room = 0): History {
  let start = Math.max(0, entries.length - 1);
  let used = sizeOf(entries.slice(start));
  while (start > 0) {
    used += sizeOf(entries[start - 1]);
    if (used > room) break;
    start--;
  }
  const lines = [...earlier, ...entries.slice(0, start).flatMap(linesOf)];
  // What the user asked for outlives what was done about it.
  const asked = lines.slice(0, -MOST_LINES).filter((line) => line.startsWith("user: "));
  return {
    entries: entries.slice(start),
    earlier: [...asked.slice(-10), ...lines.slice(-MOST_LINES)],
    earlierCalls: callIdsOf({ entries: entries.slice(0, start), earlierCalls }),
  };
}

export function bounded(history: History): History | undefined {
  return sizeOf(history.entries) > LONGEST_HISTORY ? compacted(history, KEPT_HISTORY) : undefined;
}
