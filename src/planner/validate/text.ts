import { parseJsonFile } from "../../catalog/reading/json.js";
import { positionAt } from "../../catalog/reading/text.js";
import { Unreadable } from "../../catalog/reading/unreadable.js";
import { RumoError } from "../../model/diagnostic.js";

export const MAX_PLAN_CHARACTERS = 1024 * 1024;

/** A brace that opens an object, well written or not, and that prose such as "{name}" does not have. */
const OBJECT_START = /\{\s*(?:["'}]|steps\s*:|$)/g;

interface Span {
  start: number;
  /** Absent if the text ends first. */
  end?: number;
}

/** The plan in a text, which may be bare JSON, a Markdown fence, or either among prose. */
export function readPlanText(text: string): unknown {
  if (text.length > MAX_PLAN_CHARACTERS) {
    throw new RumoError("invalid", "PLAN_TOO_LARGE", `The plan is longer than ${MAX_PLAN_CHARACTERS} characters.`);
  }
  const objects = objectsIn(text);
  const plans = objects.filter(({ start, end }) => /\bsteps["']?\s*:/.test(text.slice(start, end)));
  const [span = objects[0], second] = plans;
  if (span === undefined) {
    throw unreadable(text, 0, "INVALID_JSON", "The text holds no JSON object", 'A plan is { "steps": [ … ] }.');
  }
  if (span.end === undefined) {
    const hint = "If a model wrote it, allow it more output tokens.";
    throw unreadable(text, text.trimEnd().length, "TRUNCATED_JSON", "The JSON is truncated: it ends unclosed", hint);
  }
  if (second !== undefined) {
    throw unreadable(text, second.start, "INVALID_JSON", "The text holds a second plan", "Send one plan.");
  }
  return parseSpan(text, span);
}

function objectsIn(text: string): Span[] {
  const spans: Span[] = [];
  const starts = new RegExp(OBJECT_START);
  for (let found = starts.exec(text); found !== null; found = starts.exec(text)) {
    const end = endOfObject(text, found.index);
    spans.push({ start: found.index, end });
    if (end === undefined) break;
    starts.lastIndex = end;
  }
  return spans;
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return index + 1;
  }
  return undefined;
}

function parseSpan(text: string, { start, end }: Span): unknown {
  // Blanks in place of the prose keep every line and column where it is.
  const json = text.slice(0, start).replace(/[^\n]/g, " ") + text.slice(start, end);
  try {
    const { data, repeats } = parseJsonFile(json);
    if (repeats[0] !== undefined) throw repeats[0];
    return data;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const isSyntax = error.code === "SYNTAX";
    const hint = isSyntax ? "JSON has no comments, single quotes or trailing commas." : undefined;
    const position = error.position ?? positionAt(text, start);
    throw errorAt(position, isSyntax ? "INVALID_JSON" : error.code, error.message.replace(/\.$/, ""), hint);
  }
}

function unreadable(text: string, offset: number, code: string, what: string, hint: string): RumoError {
  return errorAt(positionAt(text, offset), code, what, hint);
}

function errorAt(position: ReturnType<typeof positionAt>, code: string, what: string, hint?: string): RumoError {
  const message = `${what} (line ${position.line}, column ${position.column}).`;
  return new RumoError("invalid", code, message, [{ code, message, ...position, ...(hint && { hint }) }]);
}
