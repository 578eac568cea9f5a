import { type Capability, isWrite } from "../../model/capability.js";
import type { Total } from "../../model/total.js";
import type { Declarations, Entry } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { totalsReadBy } from "../build/totals.js";
import { isGlob, matchesGlob } from "../glob.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { checkSnippets, expressionAt } from "../snippet.js";
import { isListedTool } from "../tool-rules.js";
import { rulesOfTool } from "../tools/effects.js";

type Drafts = ReadonlyMap<string, Draft>;

export const ONLY_WRITES = "Totals are for writes. Declare it `effect: write`, with `idempotent: true`.";

/** Reports totals that would count nothing, guards that would read nothing, and ways past a cap. */
export function checkTotals(drafts: Drafts, declarations: Declarations, problems: Problems): void {
  for (const entry of declarations.totals.values()) {
    checkTotal(entry, drafts, declarations, problems);
    checkFallbacks(entry.value, drafts, problems);
  }
  for (const { value: guard, place } of declarations.constraints.values()) {
    const read = guard.before === undefined ? [] : totalsReadBy(guard);
    const where = at(place, "expression");
    for (const id of new Set(read)) {
      if (declarations.totals.has(id) || declarations.mayBeUnread(id)) continue;
      const hint =
        declarations.totals.size === 0
          ? "Declare it under `totals`."
          : problems.suggest(id, declarations.totals.keys());
      problems.error("UNKNOWN_TOTAL", where, `there is no total "${id}".`, hint);
    }
    const onRead = read.length === 0 ? undefined : guard.before?.find((id) => isRead(id, drafts, declarations));
    if (onRead !== undefined) problems.error("TOTAL_OF_READ", where, `"${onRead}" is a read.`, ONLY_WRITES);
  }
}

function checkTotal(
  { value, place }: Entry<Total>,
  drafts: Drafts,
  declarations: Declarations,
  problems: Problems,
): void {
  const { of, sum, by, withinMs, period, timeZone } = value;
  checkSnippets([...expressionAt(sum, ["sum"]), ...expressionAt(by, ["by"])], place, problems);
  if (withinMs !== undefined && period !== undefined)
    problems.error("CONFLICTING_KEYS", at(place, "period"), "it has two windows.", "Give `withinMs` or `period`.");
  if (timeZone !== undefined && period === undefined)
    problems.error("MISSING_KEY", at(place, "timeZone"), "`timeZone` needs `period`.", "Add `period`, or remove it.");
  if (of.length === 0) problems.error("TOTAL_MATCHES_NOTHING", at(place, "of"), "of is empty.", "Name what it counts.");

  const writes = [...drafts.values()].flatMap(({ capability }) => (isWrite(capability) ? capability.id : []));
  for (const [index, target] of of.entries()) {
    const where = at(place, "of", index);
    if (isRead(target, drafts, declarations)) {
      problems.error("TOTAL_OF_READ", where, `"${target}" is a read, so it would not be counted.`, ONLY_WRITES);
      continue;
    }
    const isKnown = writes.some((id) => matchesGlob(target, id)) || isListedTool(declarations.tools.keys(), target);
    if (isKnown || declarations.capabilities.has(target) || declarations.mayBeUnread(target)) continue;
    const hint = `${problems.suggest(target, [...writes, ...declarations.tools.keys()])} A tool must be listed under \`tools\`.`;
    problems.error(
      "TOTAL_MATCHES_NOTHING",
      where,
      `of: "${target}" matches no write, so it would count nothing.`,
      hint,
    );
  }
}

/** A fallback inherits guards, but no policy. So it would go past a cap that policy puts on the write that it replaces. */
function checkFallbacks({ id: total, readBy = [] }: Total, drafts: Drafts, problems: Problems): void {
  const isCapped = ({ id, origin }: Capability): boolean => readBy.includes(id) || readBy.includes(origin);
  for (const { capability, place } of readBy.length === 0 ? [] : drafts.values()) {
    const replaced = capability.fallbackFor.flatMap((id) => drafts.get(id)?.capability ?? []).find(isCapped);
    if (replaced === undefined || isCapped(capability)) continue;
    problems.error(
      "FALLBACK_PAST_TOTAL",
      at(place, "fallbackFor"),
      `policy holds "${replaced.id}" to the total "${total}", but not this fallback.`,
      `Name both in that rule: action in [Action::"${replaced.id}", Action::"${capability.id}"].`,
    );
  }
}

function isRead(id: string, drafts: Drafts, declarations: Declarations): boolean {
  return !isGlob(id) && (drafts.get(id)?.capability ?? rulesOfTool(declarations, id))?.effect === "read";
}
