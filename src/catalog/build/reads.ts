import type { Capability } from "../../model/capability.js";
import type { Handler } from "../../model/handler.js";
import type { Key } from "../place.js";
import { kindOf } from "../schema/handlers/index.js";
import {
  expressionAt,
  expressionsAt,
  factsOf,
  REPLY_VARIABLES,
  type Snippet,
  STEP_VARIABLES,
  templatesAt,
} from "../snippet.js";
import { type Draft, distinct, NO_NAMES } from "./draft.js";
import { factsReadBy } from "./guards.js";
import { factsReadByTotal } from "./totals.js";

type Written = Partial<
  Pick<
    Capability,
    | ("run" | "dryRun" | "batch" | "for" | "resource" | "summary" | "context" | "judgedAs")
    | ("when" | "skipWhen" | "expect" | "extract" | "refusedWhen")
  >
> & { poll?: { while: string } };

/** A capability's expressions and templates, by what they decide. */
export interface Snippets {
  /** What is sent, and what the approver is shown. */
  call: Snippet[];
  context: Snippet[];
  /** Whether it applies. */
  condition: Snippet[];
  /** What is made of the result. */
  outcome: Snippet[];
}

export function handlersOf({ run, dryRun, batch }: Written): { handler: Handler; path: Key[] }[] {
  const handlers: { handler: Handler; path: Key[] }[] = [];
  if (run !== undefined) handlers.push({ handler: run, path: ["run"] });
  if (dryRun !== undefined) handlers.push({ handler: dryRun, path: ["dryRun"] });
  if (batch !== undefined) handlers.push({ handler: batch.run, path: ["batch", "run"] });
  return handlers;
}

/** Undefined if it has none, as is usual in a large generated catalog. */
export function snippetsOf(written: Written, isWrite = false): Snippets | undefined {
  const { run, dryRun, batch, resource, summary, context, when, skipWhen, expect, extract, poll } = written;
  const hasAny = run ?? dryRun ?? batch ?? summary ?? when ?? skipWhen ?? expect ?? extract ?? poll ?? resource?.[0];
  const { for: list, judgedAs, refusedWhen } = written;
  if ((hasAny ?? list ?? refusedWhen) === undefined && Object.keys(context ?? {}).length === 0) return undefined;
  const isHttp = (run ?? batch?.run)?.kind === "http" || (run ?? batch) === undefined;
  const reply = isHttp ? REPLY_VARIABLES : REPLY_VARIABLES.filter((name) => name !== "response");
  return {
    call: [
      ...handlersOf(written).flatMap((each) => handlerSnippets(each, isWrite, list !== undefined)),
      ...expressionAt(list, ["for"]),
      ...templatesAt(judgedAs?.resource, ["resource"]),
      ...templatesAt(resource, ["resource"]),
      ...templatesAt(summary, ["summary"]),
    ],
    context: [context, judgedAs?.context].flatMap((each) => expressionsAt(each, ["context"])),
    condition: [...expressionAt(when, ["when"]), ...expressionAt(skipWhen, ["skipWhen"])],
    outcome: [
      ...expressionAt(expect, ["expect"], reply),
      ...expressionsAt(extract, ["extract"], reply),
      ...expressionAt(refusedWhen, ["refusedWhen"], [...STEP_VARIABLES, "error"]),
      ...expressionAt(poll?.while, ["poll", "while"], reply),
    ],
  };
}

function handlerSnippets(
  { handler, path }: { handler: Handler; path: Key[] },
  isWrite: boolean,
  hasItem: boolean,
): Snippet[] {
  const batch = path[0] === "batch" ? ["inputs", "keys"] : [];
  // The key belongs to one call, so what cannot read its facts, such as a server's address, cannot read the key.
  const key = ({ form, variables }: Snippet): string[] =>
    isWrite && form === "template" && variables.includes("facts") ? ["idempotencyKey"] : [];
  const item = ({ variables }: Snippet): string[] => (hasItem && variables.includes("facts") ? ["item"] : []);
  return kindOf(handler)
    .snippets(handler)
    .map((snippet) => ({
      ...snippet,
      path: [...path, handler.kind, ...snippet.path],
      variables: [...snippet.variables, ...batch, ...key(snippet), ...item(snippet)],
    }));
}

export function allOf(snippets: Snippets | undefined): Snippet[] {
  return snippets === undefined
    ? []
    : [...snippets.call, ...snippets.context, ...snippets.condition, ...snippets.outcome];
}

/** The facts that a capability reads, by their inner names. */
export interface Reads {
  call: readonly string[];
  guard: readonly string[];
  all: readonly string[];
  /** Absent if it has no totals. */
  apartFromTotals?: readonly string[];
}

export function readsOf(draft: Draft, snippets = snippetsOf(draft.capability)): Reads {
  const { capability, requires, optional } = draft;
  const context = factsIn(snippets?.context);
  const call = distinct(requires, optional, factsIn(snippets?.call), context);
  const rules = distinct(capability.guards.flatMap(factsReadBy), factsIn(snippets?.condition), context);
  const outcome = factsIn(snippets?.outcome).filter((name) => !capability.outputs.includes(name));
  const own = distinct(call, rules, outcome, expectedOf(draft));
  if (capability.totals === undefined) return { call, guard: rules, all: own };
  const counted = capability.totals.flatMap(factsReadByTotal);
  return { call, guard: distinct(rules, counted), all: distinct(own, counted), apartFromTotals: own };
}

/** Kept for each alias, so that a chain of them is walked once. */
const expectedByAlias = new WeakMap<Draft, readonly string[]>();

/** An alias's own `expect` speaks the plan's names, so a fact that `as` renames is no longer its own result. */
function expectedOf(draft: Draft): readonly string[] {
  const unknown: Draft[] = [];
  let below = draft;
  for (; below.base !== undefined && !expectedByAlias.has(below); below = below.base) unknown.push(below);
  let expected = expectedByAlias.get(below) ?? NO_NAMES;
  for (const alias of unknown.reverse()) {
    const { declared, capability } = alias;
    const own = declared.expect === undefined ? NO_NAMES : factsOf(declared.expect);
    expected = distinct(
      expected,
      own.filter((name) => !capability.provides.includes(name)),
    );
    expectedByAlias.set(alias, expected);
  }
  return expected;
}

function factsIn(snippets: readonly Snippet[] | undefined): readonly string[] {
  return snippets?.flatMap(({ source, form }) => factsOf(source, form)) ?? NO_NAMES;
}
