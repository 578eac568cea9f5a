import { isWrite } from "../../model/capability.js";
import type { Constraint } from "../../model/constraint.js";
import { groupBy } from "../../model/multimap.js";
import { isGlob, matchesGlob } from "../glob.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { factsOf } from "../snippet.js";
import { isListedTool } from "../tool-rules.js";
import type { Declarations } from "./declarations.js";
import type { Draft } from "./draft.js";
import { rebind, rebindTemplate } from "./rebind.js";
import { type Attachment, bindingsForFallback, reportUninherited, spreadRules } from "./spread.js";

export const FACT_PREFIX = "fact:";

/** Hangs each guard on what it names, on their aliases and on their fallbacks, to any depth. */
export function attachGuards(drafts: ReadonlyMap<string, Draft>, declarations: Declarations, problems: Problems): void {
  const attached = spreadRules(namedByGuards(drafts, declarations, problems), drafts, {
    keyOf: ({ id, expression }) => `${id}\0${expression}`,
    forFallback: (guard, replaced, fallback) => forFallback(guard, replaced, fallback, problems),
  });
  for (const [draft, guards] of attached) draft.capability.guards = [...guards.values()].sort(byPriority);
}

function namedByGuards(
  drafts: ReadonlyMap<string, Draft>,
  declarations: Declarations,
  problems: Problems,
): Attachment<Constraint>[] {
  let providers: Map<string, Draft[]> | undefined;

  function matching(target: string): readonly Draft[] {
    if (target.startsWith(FACT_PREFIX)) {
      providers ??= groupBy(drafts.values(), ({ capability }) => capability.provides);
      const fact = target.slice(FACT_PREFIX.length);
      const named = [...(providers.get(fact) ?? []), drafts.get(target)];
      return named.filter((draft) => draft !== undefined);
    }
    if (isGlob(target)) return [...drafts.values()].filter(({ capability }) => matchesGlob(target, capability.id));
    const named = drafts.get(target);
    return named === undefined ? [] : [named];
  }

  function* targets(): Generator<string> {
    yield* drafts.keys();
    yield* declarations.tools.keys();
    for (const { capability } of drafts.values()) for (const fact of capability.provides) yield FACT_PREFIX + fact;
  }

  const attachments: Attachment<Constraint>[] = [];
  for (const { value: guard, place } of declarations.constraints.values()) {
    if (guard.before?.length === 0) {
      problems.error("GUARD_MATCHES_NOTHING", at(place, "before"), "before is empty.", "Name what it guards.");
    }
    for (const [index, target] of (guard.before ?? []).entries()) {
      const matches = matching(target);
      const guarded = matches.filter((draft) => draft.capability.id === target || !isExcepted(guard, draft));
      for (const draft of guarded) attachments.push({ draft, rule: guard });
      if (guarded.length === 0 && matches.length > 0 && !guard.except?.includes(target)) {
        const message = `except leaves nothing of "${target}", so it would guard nothing.`;
        problems.error("GUARD_MATCHES_NOTHING", at(place, "except"), message, "Name fewer writes in `except`.");
      }
      if (matches.length > 0 || declarations.capabilities.has(target) || declarations.mayBeUnread(target)) continue;
      if (isListedTool(declarations.tools.keys(), target)) continue;
      const message = `before: "${target}" matches no capability, so it would guard nothing.`;
      const hint = `${problems.suggest(target, targets())} A tool must be listed under \`tools\`.`;
      problems.error("GUARD_MATCHES_NOTHING", at(place, "before", index), message, hint);
    }
  }
  return attachments;
}

/** Whether it is a write that the guard's `except` names, or an alias of one. */
export function isExcepted({ except }: Constraint, draft: Draft): boolean {
  if (except === undefined || !isWrite(draft.capability)) return false;
  for (let named: Draft | undefined = draft; named !== undefined; named = named.base) {
    const { id } = named.capability;
    if (except.some((pattern) => matchesGlob(pattern, id))) return true;
  }
  return false;
}

function forFallback(guard: Constraint, replaced: Draft, fallback: Draft, problems: Problems): Constraint {
  const bindings = bindingsForFallback(factsReadBy(guard), replaced, fallback);
  if (bindings === undefined) return guard;
  const expression = bindings === "unfit" ? undefined : rebind(guard.expression, bindings);
  if (bindings !== "unfit" && expression !== undefined)
    return { ...guard, expression, message: guard.message && rebindTemplate(guard.message, bindings) };
  reportUninherited(`the guard "${guard.id}"`, replaced, fallback, problems);
  return guard;
}

export function factsReadBy(guard: Constraint): readonly string[] {
  return [...factsOf(guard.expression), ...factsOf(guard.message ?? "", "template")];
}

export function byPriority(a: Constraint, b: Constraint): number {
  if (a.priority !== b.priority) return b.priority - a.priority;
  if (a.id !== b.id) return a.id < b.id ? -1 : 1;
  return a.expression < b.expression ? -1 : 1;
}
