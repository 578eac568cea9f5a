import { hash } from "node:crypto";
import type { RunEvent } from "../../model/events.js";
import { isPlainRecord } from "../../model/facts.js";

/**
 * Runs of one plan record nearly the same events. A *form* is the JSON text that such events share, with a tab for each
 * *part* that is one run's own: a time, a name or a value's digest. Forms outlive pruning, so they hold no person's name.
 */
export interface Form {
  id: string;
  text: string;
  /** The text between its parts. */
  pieces: readonly string[];
}

/** JSON holds no raw tab. */
export const GAP = "\t";
const ID_LENGTH = 12;

/** The texts under these keys come from the catalog or the plan. */
const SHARED = new Set([
  ...["type", "tenant", "goalId", "onFailure", "untrusted", "afterUntrusted", "catalog", "versions", "down"],
  ...["planId", "plan", "planning", "estimates", "stepId", "capabilityId", "policies", "effect", "pin", "compensation"],
]);
/** These hold pairs of a fact's name, which is shared, and its value's digest. */
const FACT_REFS = new Set(["inputs", "facts", "outputs"]);
const MOST_TOKENS = 400;
const MOST_BRANCHES = 100_000;

type Sharing = "none" | "all" | "pairs" | "first";

/** Punctuation, as opposed to a text that is quoted. */
type Mark = { readonly text: string };
const [OPEN, CLOSE, OPEN_LIST, CLOSE_LIST] = [{ text: "{" }, { text: "}" }, { text: "[" }, { text: "]" }];
const [COLON, COMMA, PART, QUOTED_PART] = [{ text: ":" }, { text: "," }, { text: GAP }, { text: `"${GAP}"` }];
const DIGEST = /^[0-9a-f]{32}$/;
type Token = string | boolean | null | Mark;

/** A tree of the forms seen, by token. Finding a form in it costs less than writing its text. */
interface Branch {
  text: string;
  token: Token;
  depth: number;
  /** The one that was taken last. */
  next: Branch | undefined;
  others: Map<Token, Branch> | undefined;
  form: Form | undefined;
}

function branch(text: string, token: Token, depth: number): Branch {
  return { text, token, depth, next: undefined, others: undefined, form: undefined };
}

let root = branch("", null, 0);
let branches = 0;

function follow(from: Branch, token: Token): Branch {
  if (from.next?.token === token) return from.next;
  if (from.depth > MOST_TOKENS) return from;
  let next = from.others?.get(token);
  if (next === undefined) {
    const text = typeof token === "object" && token !== null ? token.text : JSON.stringify(token);
    next = branch(from.text + text, token, from.depth + 1);
    branches++;
    if (from.next !== undefined)
      from.others = (from.others ?? new Map([[from.next.token, from.next]])).set(token, next);
  }
  from.next = next;
  return next;
}

function walk(from: Branch, value: unknown, sharing: Sharing, parts: string[]): Branch {
  if (value === null || typeof value === "boolean" || (typeof value === "string" && sharing === "all"))
    return follow(from, value);
  if (Array.isArray(value)) return walkList(from, value, sharing, parts);
  if (isPlainRecord(value)) return walkRecord(from, value, sharing, parts);
  const isDigest = typeof value === "string" && DIGEST.test(value);
  parts.push(isDigest ? value : Number.isFinite(value) ? String(value) : (JSON.stringify(value) ?? "null"));
  return follow(from, isDigest ? QUOTED_PART : PART);
}

function walkList(from: Branch, list: readonly unknown[], sharing: Sharing, parts: string[]): Branch {
  let at = follow(from, OPEN_LIST);
  for (let index = 0; index < list.length && at.depth <= MOST_TOKENS; index++) {
    const within = sharing === "pairs" ? "first" : sharing !== "first" ? sharing : index === 0 ? "all" : "none";
    at = walk(index === 0 ? at : follow(at, COMMA), list[index], within, parts);
  }
  return follow(at, CLOSE_LIST);
}

function walkRecord(from: Branch, record: Record<string, unknown>, sharing: Sharing, parts: string[]): Branch {
  const opened = follow(from, OPEN);
  let at = opened;
  for (const key in record) {
    const value = record[key];
    if (value === undefined) continue;
    const within = sharing === "all" || SHARED.has(key) ? "all" : FACT_REFS.has(key) ? "pairs" : "none";
    at = walk(follow(follow(at === opened ? at : follow(at, COMMA), key), COLON), value, within, parts);
  }
  return follow(at, CLOSE);
}

function formOf(text: string): Form {
  return { id: hash("sha256", text, "base64url").slice(0, ID_LENGTH), text, pieces: text.split(GAP) };
}

/** Each part is JSON or a bare digest. Nothing for an event too long to be like another. */
export function takeApart(event: RunEvent): { form: Form; parts: string[] } | undefined {
  if (branches > MOST_BRANCHES) [root, branches] = [branch("", null, 0), 0];
  const parts: string[] = [];
  const end = walk(root, event, "none", parts);
  if (end.depth > MOST_TOKENS) return undefined;
  end.form ??= formOf(end.text);
  return { form: end.form, parts };
}

/** The event's JSON. A part too many or too few changes it, so that it fails its hash. */
export function fillIn(pieces: readonly string[], parts: readonly string[]): string {
  let text = pieces[0] ?? "";
  for (let index = 0; index < Math.max(parts.length, pieces.length - 1); index++)
    text += (parts[index] ?? GAP) + (pieces[index + 1] ?? GAP);
  return text;
}
