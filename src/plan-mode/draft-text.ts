import { jsonOfAnswer } from "../handlers/models/complete.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { type Draft, draftInput, parseInput } from "./inputs.js";

const HEADING = /^#{1,2} +(.*)/;
const ITEM = /^(?:\d+[.)]|[-*]) +(?:\[ \] +)?(.*)/;

/** Reads a plan that a model wrote as its answer: JSON, or Markdown under `## Summary` and `## Steps`. */
export function draftOfText(text: string): Draft {
  const json = jsonOfAnswer(text);
  if (isRecord(json)) return parseInput(draftInput, json);
  const sections = sectionsOf(text);
  const summary = sections.get("summary");
  const steps = sections.get("steps");
  if (summary === undefined || steps === undefined) {
    throw new RumoError("invalid", "MALFORMED_PLAN", "That is not a plan. Call submit_plan with a summary and steps.");
  }
  return parseInput(draftInput, { summary: summary.join("\n"), steps: itemsOf(steps) });
}

function sectionsOf(text: string): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of text.split(/\r?\n/)) {
    const heading = HEADING.exec(line)?.[1]?.trim().toLowerCase();
    if (heading === undefined) {
      lines.push(line);
    } else {
      lines = sections.get(heading) ?? [];
      sections.set(heading, lines);
    }
  }
  return sections;
}

/** An indented line belongs to the item above it. */
function itemsOf(lines: readonly string[]): string[] {
  const items: string[] = [];
  for (const line of lines) {
    const item = ITEM.exec(line)?.[1];
    if (item !== undefined) items.push(item);
    else if (/^\s+\S/.test(line) && items.length > 0) items.push(`${items.pop()} ${line.trim()}`);
  }
  return items;
}
