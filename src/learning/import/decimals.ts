import { isRecord } from "../../model/facts.js";
import type { Decimals } from "../events/intake.js";
import { type DecimalMark, isEitherWay, markShownBy } from "../events/number.js";
import { Activity } from "./activity.js";
import type { Entry } from "./entry.js";

/** Where commas separate, a number with a comma must be in quotes. */
const QUOTED_NUMBER = /,\d+(?:e[+-]?\d+)?[^\w",]{0,4}"/i;
const GROUPED_BY_POINTS = /\d\.\d{3}\.\d{3}(?![.\d])/;

function durationOf(entry: Entry): string {
  const event = "event" in entry ? entry.event : undefined;
  const given = event instanceof Activity ? event.fields.durationMs : isRecord(event) && event.durationMs;
  return typeof given === "string" ? given : "";
}

export function hasOpenNumber(entry: Entry): boolean {
  return isEitherWay(durationOf(entry));
}

/** Far quicker than parsing, and enough for most files that a program wrote with commas between the cells. */
export async function hasOnlyPoints(chunks: AsyncIterable<string>): Promise<boolean> {
  let tail = "";
  for await (const chunk of chunks) {
    const text = tail + chunk;
    if (QUOTED_NUMBER.test(text) || GROUPED_BY_POINTS.test(text)) return false;
    tail = text.slice(-64);
  }
  return true;
}

/** What all of a file's durations say of `4.500`, so that the order of its rows does not matter. */
export async function decimalsOf(batches: AsyncIterable<Entry[]>, usesCommas: boolean): Promise<Decimals> {
  const shown = new Set<DecimalMark | undefined>();
  let isPlain = usesCommas;
  for await (const entries of batches) {
    for (const entry of entries) {
      const duration = durationOf(entry);
      shown.add(markShownBy(duration));
      // Another column cannot decide, since `1,2` may be a list. It is enough for a doubt.
      isPlain &&= !duration.includes(",") && !entry.cells?.some((cell) => markShownBy(cell) === "comma");
    }
  }
  shown.delete(undefined);
  if (shown.size === 1) return [...shown][0] ?? "unknown";
  return shown.size === 0 && isPlain ? "plain" : "unknown";
}
