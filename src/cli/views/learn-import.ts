import type { ImportProgress, ImportResult } from "../../learning/import/import.js";
import { count } from "../terminal/figures.js";
import { capped, section } from "../terminal/layout.js";
import { dim, joined, red, type Text, yellow } from "../terminal/text.js";

const SHOWN_PROBLEMS = 50;

export function progressView(progress: ImportProgress | undefined): Text[] {
  if (progress === undefined) return [];
  const { stage, events, bytes, totalBytes } = progress;
  if (stage === "summarising") return [dim(`Summarising ${count(events, "event")}…`)];
  const read = totalBytes ? `${Math.floor((100 * bytes) / totalBytes)}%` : `${Math.round(bytes / 1e6)} MB`;
  return [dim(`Reading: ${read}, ${count(events, "event")}`)];
}

export function importView({ imported, duplicates, rejected, problems, otherTenants }: ImportResult): Text[] {
  const summary = joined([
    `Imported ${count(imported, "event")}`,
    duplicates === 0 ? "" : `${duplicates} already known`,
    rejected === 0 ? "" : red(`${rejected} rejected`),
  ]);
  const shown = problems.slice(0, SHOWN_PROBLEMS).map((problem): Text => problem.message);
  const more = rejected > shown.length ? [dim(`… and ${rejected - shown.length} more`)] : [];
  const others = capped(otherTenants, SHOWN_PROBLEMS, (tenants) =>
    tenants.map((other) => `${other.tenant}: ${count(other.events, "event")}, from line ${other.firstLine}`),
  );
  return [
    summary,
    ...section("Rejected (mend these and import the file again; nothing is counted twice)", [...shown, ...more]),
    ...section(yellow("Left for other tenants (import them with --tenant)"), others),
  ];
}
