/** One policy's text. */
export interface Statement {
  text: string;
  /** Lines before it in its source. */
  linesBefore: number;
  /** The deepest nesting of its brackets. */
  nesting: number;
  /** How many operators it has. Cedar recurses once for each in a chain. */
  operators: number;
}

const TOKEN = /\/\/[^\n\r]*|"(?:[^"\\]|\\.)*"|&&|\|\||\w+|\S/gs;
const CHAINING = new Set(["&&", "||", "+", "-", "*", ".", "[", "if"]);

export function countLines(text: string): number {
  return text.split("\n").length - 1;
}

/** Splits at each `;`, so that every policy has a line, and one broken policy hides no other's problems. */
export function splitStatements(source: string): Statement[] {
  const statements: Statement[] = [];
  let current: Statement | undefined;
  let start = 0;
  let linesBefore = 0;
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token.startsWith("//")) continue;
    if (current === undefined) {
      linesBefore += countLines(source.slice(start, index));
      start = index;
      depth = 0;
      current = { text: "", linesBefore, nesting: 0, operators: 0 };
      statements.push(current);
    }
    if ("([{".includes(token)) depth += 1;
    if (")]}".includes(token)) depth -= 1;
    if (CHAINING.has(token)) current.operators += 1;
    current.nesting = Math.max(current.nesting, depth);
    current.text = source.slice(start, index + token.length);
    if (token === ";") current = undefined;
  }
  return statements;
}
