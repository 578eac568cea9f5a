import type { PolicySource } from "../model/catalog.js";
import type { ToolEntry, ToolRules } from "../model/tool.js";
import type { PolicySubject } from "../policy/decision.js";
import { isGlob, matchesGlob } from "./glob.js";

/** The entries that match a tool, weakest first: a name wins over a glob, and a longer glob over a shorter one. */
export function entriesFor<Entry extends ToolEntry>(entries: Iterable<Entry>, name: string): Entry[] {
  const weight = ({ id }: Entry): number => (isGlob(id) ? id.replaceAll("*", "").length : Number.MAX_SAFE_INTEGER);
  const harm = ({ rules }: Entry): number => (rules.effect === "read" ? 0 : 1);
  return [...entries]
    .filter(({ id }) => matchesGlob(id, name))
    .sort((a, b) => weight(a) - weight(b) || harm(a) - harm(b) || (a.id < b.id ? -1 : 1));
}

/** What a catalog's `tools` says of a tool, key by key. Nothing if it does not list it. */
export function rulesFor(entries: Iterable<ToolEntry>, name: string): ToolRules | undefined {
  const stated = entriesFor(entries, name).map(({ rules }) => Object.entries(rules));
  return stated.length === 0 ? undefined : Object.fromEntries(stated.flat().filter(([, value]) => value !== undefined));
}

/** Whether a guard's `before` or `except` may mean a tool that `tools` lists. Either may be a glob. */
export function isListedTool(listed: Iterable<string>, target: string): boolean {
  const stem = (glob: string): string => glob.replace(/[*?].*/s, "");
  const overlap = (id: string): boolean =>
    isGlob(id) && isGlob(target) && (id.startsWith(stem(target)) || target.startsWith(stem(id)));
  return [...listed].some((id) => matchesGlob(id, target) || matchesGlob(target, id) || overlap(id));
}

/** The listed tools that policy could name, as its lint sees them. */
export function policySubjectsOf(entries: readonly ToolEntry[], policies: readonly PolicySource[]): PolicySubject[] {
  return actionsNamedIn(policies).flatMap((id): PolicySubject[] => {
    const rules = rulesFor(entries, id);
    if (rules === undefined) return [];
    return [
      { id, origin: id, effect: rules.effect ?? "write", context: rules.context ?? {}, run: { kind: "function" } },
    ];
  });
}

export function actionsNamedIn(policies: readonly Pick<PolicySource, "text">[]): string[] {
  return policies.flatMap(({ text }) => Array.from(text.matchAll(/\bAction\s*::\s*"([^"]*)"/g), ([, id = ""]) => id));
}
