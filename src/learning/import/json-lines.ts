import { isRecord } from "../../model/facts.js";
import { withLongNumbers } from "../../model/json.js";
import type { Entry } from "./entry.js";
import { isTrajectory, Trajectories } from "./trajectory.js";

const LONGEST_LINE = 4_000_000;
const TOO_LONG = `it is longer than ${LONGEST_LINE} characters; write one event to a line`;
/** The parser's own message quotes the line, which has not been redacted. */
const NOT_JSON = "it is not JSON; each line must hold one whole event";

/** Each line is an operational event or an agent's trajectory. An array of them is read too, indented or not. */
class JsonLines {
  readonly entries: Entry[] = [];
  private readonly trajectories = new Trajectories();
  private line = 0;
  /** An indented object, whose lines are gathered until one is back at its margin. */
  private block: { line: number; margin: number; text: string } | undefined;

  take(raw: string): void {
    const line = ++this.line;
    const text = raw.trim();
    if (text === "") return;
    if (this.block !== undefined) {
      const isInside = raw.search(/\S/) > this.block.margin;
      const isPart = isInside || text.startsWith("}");
      if (isPart && this.block.text.length <= LONGEST_LINE) this.block.text += text;
      if (!isInside) this.endBlock();
      if (isPart) return;
    }
    if (text === "{") this.block = { line, margin: raw.indexOf("{"), text };
    else if (text !== "[" && text !== "]") this.parse(line, text);
  }

  endBlock(): void {
    if (this.block !== undefined) this.parse(this.block.line, this.block.text);
    this.block = undefined;
  }

  private parse(line: number, text: string): void {
    const value = text.length > LONGEST_LINE ? undefined : jsonOf(text.endsWith(",") ? text.slice(0, -1) : text);
    if (value === undefined) this.entries.push({ line, problem: text.length > LONGEST_LINE ? TOO_LONG : NOT_JSON });
    else if (Array.isArray(value) && value.every(isRecord)) for (const item of value) this.add(line, item);
    else this.add(line, value);
  }

  private add(line: number, value: unknown): void {
    if (!isTrajectory(value)) this.entries.push({ line, event: value });
    else for (const entry of this.trajectories.entriesOf(value, line)) this.entries.push(entry);
  }
}

function jsonOf(text: string): unknown {
  try {
    // Most events hold no number, and then their text need not be searched for long ones.
    const value: unknown = JSON.parse(text);
    return mayHoldNumber(value, 3) ? withLongNumbers(text, value) : value;
  } catch {
    return undefined;
  }
}

function mayHoldNumber(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "number";
  if (depth === 0 || Array.isArray(value)) return true;
  for (const key in value) if (mayHoldNumber((value as Record<string, unknown>)[key], depth - 1)) return true;
  return false;
}

export async function* readJsonLines(chunks: AsyncIterable<string>): AsyncGenerator<Entry[]> {
  const reader = new JsonLines();
  let separator: string | undefined;
  let rest = "";
  for await (const chunk of chunks) {
    if (separator === undefined && /\n|\r[^\n]/.test(chunk)) separator = chunk.includes("\n") ? "\n" : "\r";
    const lines = chunk.split(separator ?? "\n");
    // What is far past the limit is not needed to refuse the line.
    lines[0] = rest.length > 2 * LONGEST_LINE ? rest : rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) reader.take(line);
    yield reader.entries.splice(0);
  }
  reader.take(rest);
  reader.endBlock();
  yield reader.entries;
}
