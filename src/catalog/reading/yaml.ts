import {
  CORE_SCHEMA,
  constructFromEvents,
  defineScalarTag,
  EVENT_ID,
  type Event,
  floatCoreTag,
  intCoreTag,
  mergeTag,
  parseEvents,
  SCALAR_STYLE,
  type Schema,
  YAMLException,
} from "js-yaml";
import { byValue, Digits, type DigitsReader, readDigits } from "./digits.js";
import { Outline } from "./outline.js";
import { repeatedKeys } from "./repeats.js";
import { positionAt } from "./text.js";
import { MAX_DEPTH, MAX_VALUES, tooDeep, tooManyValues, Unreadable } from "./unreadable.js";

export interface Parsed {
  data: unknown;
  /** Repeated keys. They are errors, but the rest of the file can still be checked. */
  repeats: readonly Unreadable[];
}

/** YAML's own schema, but `onDigits` may stand in for a number that JavaScript would write another way. */
function schemaWith(onDigits: (digits: Digits) => unknown): Schema {
  const numberTags = [intCoreTag, floatCoreTag].map((tag) =>
    defineScalarTag(tag.tagName, {
      ...tag,
      resolve(source, ...rest) {
        const value = tag.resolve(source, ...rest);
        return Number.isFinite(value) && String(value) !== source ? onDigits(new Digits(source, Number(value))) : value;
      },
    }),
  );
  return CORE_SCHEMA.withTags(mergeTag, ...numberTags);
}

export function parseYaml(text: string, read: DigitsReader = byValue): Parsed {
  if (text.length > MAX_VALUES && countSeparators(text) > MAX_VALUES) throw tooManyValues();
  try {
    const events = parseEvents(text, { maxDepth: MAX_DEPTH + 2 });
    quoteKeys(text, events);
    let hasDigits = false;
    const schema = schemaWith((digits) => {
      hasDigits = true;
      return digits;
    });
    const parsed = construct(text, events, schema);
    const hasAliases = events.some((event) => event.type === EVENT_ID.ALIAS);
    weigh(parsed.data, 1, hasAliases ? new Map() : undefined);
    return hasDigits ? { ...parsed, data: readDigits(parsed.data, read) } : parsed;
  } catch (error) {
    throw error instanceof YAMLException ? explain(error, text) : error;
  }
}

function countSeparators(text: string): number {
  let count = 0;
  for (const separator of [",", "\n", "[", "- "]) {
    for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + 1)) count++;
  }
  return count;
}

function construct(text: string, events: Event[], schema: Schema): Parsed {
  const options = { source: text, schema, maxTotalMergeKeys: MAX_VALUES };
  try {
    return { data: soleDocument(constructFromEvents(events, options)), repeats: [] };
  } catch (error) {
    if (!(error instanceof YAMLException) || !error.reason.includes("duplicated mapping key")) throw error;
    const data = soleDocument(constructFromEvents(events, { ...options, json: true }));
    return { data, repeats: repeatedKeys(text, new Outline(text, events)) };
  }
}

function soleDocument(documents: readonly unknown[]): unknown {
  const filled = documents.filter((document) => document !== null);
  if (filled.length <= 1) return filled[0];
  throw new Unreadable(
    "SYNTAX",
    "It holds several YAML documents.",
    "Remove the `---` between them, or use `include`.",
  );
}

/** A key is text, so `007:` must not become "7". */
function quoteKeys(text: string, events: readonly Event[]): void {
  /** For each open collection, whether a key comes next; undefined in a list. */
  const open: (boolean | undefined)[] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const isKey = open.at(-1);
    if (isKey !== undefined) open[open.length - 1] = !isKey;
    if (event.type === EVENT_ID.SCALAR) {
      const isPlainKey = isKey && event.style === SCALAR_STYLE.PLAIN;
      if (isPlainKey && /^[\d+.-][\w.+-]*$/.test(text.slice(event.valueStart, event.valueEnd)))
        event.style = SCALAR_STYLE.SINGLE_QUOTED;
    } else if (event.type !== EVENT_ID.ALIAS) {
      open.push(event.type === EVENT_ID.MAPPING ? true : undefined);
    }
  }
}

const CHARACTERS_PER_VALUE = 32;

interface Weight {
  values: number;
  height: number;
}

/** Measures the data as if its aliases were written out, visiting what they share once. */
function weigh(data: unknown, depth: number, shared: Map<object, Weight> | undefined): Weight {
  if (typeof data !== "object" || data === null || data instanceof Digits) return { values: 1, height: 0 };
  const known = shared?.get(data);
  if (depth + (known?.height ?? 1) - 1 > MAX_DEPTH) throw tooDeep();
  if (known !== undefined) return known;
  const weight = { values: 1, height: 1 };
  for (const value of Array.isArray(data) ? data : Object.values(data)) {
    const inner = weigh(value, depth + 1, shared);
    weight.values += inner.values + (typeof value === "string" ? Math.floor(value.length / CHARACTERS_PER_VALUE) : 0);
    weight.height = Math.max(weight.height, inner.height + 1);
  }
  if (weight.values > MAX_VALUES) throw tooManyValues();
  shared?.set(data, weight);
  return weight;
}

function explain({ reason, mark }: YAMLException, text: string): Unreadable {
  const position = mark && { line: mark.line + 1, column: mark.column + 1 };
  if (reason.includes("maxDepth")) return tooDeep(position);
  if (reason.includes("maxTotalMergeKeys")) return tooManyValues();
  // Pasted from a web page, it looks like the space that YAML needs there.
  const lookalike = /(^ *-?|:)\u00A0/m.exec(text);
  if (lookalike !== null) {
    const message = "It is not valid YAML: there is a no-break space where a plain one is needed.";
    return new Unreadable("SYNTAX", message, "Type the space again.", positionAt(text, lookalike.index));
  }
  const hint = reason.includes("tab")
    ? "Indent with spaces."
    : 'Check the indentation. Quote text that starts with one of ! & * [ { " or holds ": ", and any ${…} inside [ ] or { }.';
  return new Unreadable("SYNTAX", `It is not valid YAML: ${reason}.`, hint, position);
}
