import { Decimal, exactNumber, isJsonNumber } from "../../model/decimal.js";
import { messageOf } from "../../model/diagnostic.js";
import { ExpressionError } from "./failure.js";
import { type Ast, parseSource } from "./library.js";

export const MAX_SOURCE_LENGTH = 10_000;
export const MAX_NESTING = 32;
const WORD_OR_NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|\.?\w+/y;

/** The position just after the string literal or comment at `start`, or after that one character. */
export function skipToken(text: string, start: number): number {
  if (text.startsWith("//", start)) {
    const lineEnd = text.indexOf("\n", start);
    return lineEnd < 0 ? text.length : lineEnd;
  }
  const quote = text[start];
  if (quote !== '"' && quote !== "'") return start + 1;
  const delimiter = text.startsWith(quote.repeat(3), start) ? quote.repeat(3) : quote;
  const isRaw = /rb?$/i.test(text.slice(Math.max(0, start - 2), start));
  let position = start + delimiter.length;
  while (position < text.length && !text.startsWith(delimiter, position)) {
    position += text[position] === "\\" && !isRaw ? 2 : 1;
  }
  return position + delimiter.length;
}

function checkNesting(source: string): void {
  let depth = 0;
  for (let position = 0; position < source.length; position = skipToken(source, position)) {
    const character = source.charAt(position);
    if ("([{".includes(character)) depth += 1;
    if (")]}".includes(character)) depth -= 1;
    if (depth > MAX_NESTING) throw new ExpressionError(`brackets are nested more than ${MAX_NESTING} deep`);
  }
}

/** The parser would round a long decimal, so that is handed to `decimal()` as text. */
function withLongLiteralsKept(source: string): string {
  let kept = "";
  for (let position = 0; position < source.length; ) {
    WORD_OR_NUMBER.lastIndex = position;
    const token = WORD_OR_NUMBER.exec(source)?.[0] ?? source.slice(position, skipToken(source, position));
    kept += isJsonNumber(token) && exactNumber(token) instanceof Decimal ? `decimal("${token}")` : token;
    position += token.length;
  }
  return kept;
}

export function parseCel(source: string): Ast {
  if (source.trim() === "") throw new ExpressionError("the expression is empty");
  if (source.length > MAX_SOURCE_LENGTH) {
    throw new ExpressionError(`the expression is longer than ${MAX_SOURCE_LENGTH} characters`);
  }
  checkNesting(source);
  try {
    // The parser wants a line break after a comment.
    return parseSource(`${/\d[\d.]{15}/.test(source) ? withLongLiteralsKept(source) : source}\n`);
  } catch (error) {
    if (error instanceof RangeError) throw new ExpressionError("the expression is nested too deeply");
    const problem = messageOf(error).replace(/^<input>:(\d+):(\d+):/, "at $1:$2,");
    const hint = source.includes("${") ? " (this is an expression, so it needs no ${…})" : "";
    throw new ExpressionError(`syntax error ${problem}${hint}`);
  }
}
