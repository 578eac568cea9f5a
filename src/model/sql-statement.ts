/** What the text of a PostgreSQL statement shows without a parser. */
export interface StatementOutline {
  /** Its first word, in upper case. */
  verb: string;
  isSeveral: boolean;
  /** The numbers of its `$n`. */
  parameters: ReadonlySet<number>;
  /** It is one INSERT, UPDATE, DELETE or MERGE with none inside it, so the count that it reports is of changed rows. */
  countsItsChanges: boolean;
  /** Its main part is one of those four, whatever its WITH changes too. */
  endsInChange: boolean;
}

const CHANGING = new Set(["INSERT", "UPDATE", "DELETE", "MERGE"]);
const LETTER = "A-Za-z_\\u0080-\\uffff";
/** The opening of a comment or of quoted text, a parameter, a word, or any other character. */
const TOKEN = new RegExp(
  `--|/\\*|[eE]'|\\$(?:[${LETTER}][${LETTER}\\d]*)?\\$|\\$\\d+|[${LETTER}][${LETTER}\\d$]*|\\S`,
  "g",
);

export function outlineOf(query: string): StatementOutline {
  const tokens = [...tokensOf(query)];
  while (tokens.at(-1) === ";") tokens.pop();
  const changeDepths: number[] = [];
  let depth = 0;
  tokens.forEach((token, index) => {
    if (token === "(") depth++;
    else if (token === ")") depth--;
    // Anywhere else the word is part of a clause, as in FOR UPDATE.
    else if (CHANGING.has(token) && ["(", ")", undefined].includes(tokens[index - 1])) changeDepths.push(depth);
  });
  const verb = tokens.find((token) => token !== "(") ?? "";
  return {
    verb,
    isSeveral: tokens.includes(";"),
    parameters: new Set(tokens.filter((token) => /^\$\d/.test(token)).map((token) => Number(token.slice(1)))),
    countsItsChanges: CHANGING.has(verb) || (verb === "WITH" && changeDepths.join() === "0"),
    endsInChange: changeDepths.includes(0),
  };
}

/** Words come in upper case, quoted text as one quote, and comments not at all. */
function* tokensOf(query: string): Generator<string> {
  for (let at = 0; ; ) {
    const found = find(TOKEN, query, at);
    if (found === null) return;
    const [token] = found;
    at = found.index + token.length;
    if (token === "--") at = endOf(/[\n\r]/g, query, at);
    else if (token === "/*") at = endOfComment(query, at);
    else if (/['"]$|^\$.*\$$/.test(token)) {
      at = endOfQuoted(token, query, at);
      yield "'";
    } else yield token.toUpperCase();
  }
}

function endOfQuoted(opening: string, query: string, from: number): number {
  if (/^e'$/i.test(opening)) return endOf(/(?:[^'\\]|\\.|'')*'/sy, query, from);
  const closing = query.indexOf(opening, from);
  return closing < 0 ? query.length : closing + opening.length;
}

/** Comments nest. */
function endOfComment(query: string, from: number): number {
  let at = from;
  for (let depth = 1; depth > 0 && at < query.length; depth += query.startsWith("/*", at - 2) ? 1 : -1) {
    at = endOf(/\/\*|\*\//g, query, at);
  }
  return at;
}

function endOf(pattern: RegExp, query: string, from: number): number {
  return find(pattern, query, from) === null ? query.length : pattern.lastIndex;
}

function find(pattern: RegExp, query: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(query);
}
