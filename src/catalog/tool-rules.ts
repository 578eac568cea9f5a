import type { ToolEntry, ToolRules } from "../model/tool.js";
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
