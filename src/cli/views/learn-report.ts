import type { Mining } from "../../learning/mining/mine.js";
import type { CapabilityFigures, Figures } from "../../learning/report/figures.js";
import type { LearningReport } from "../../learning/report/report.js";
import { count, durationIfAny, instant, percent } from "../terminal/figures.js";
import { capped, headedTable, section, table } from "../terminal/layout.js";
import { bold, dim, joined, type Text, yellow } from "../terminal/text.js";

const SHOWN = 25;
const SHOWN_SEQUENCES = 10;

function overview(report: LearningReport): Text[] {
  const { rates, latency, feedback } = report;
  const ofTurns = (rate: number): string => (report.turns === 0 ? "-" : percent(rate));
  return table(
    [
      ["Completion", percent(rates.completion), "  Resolved deterministically", ofTurns(rates.deterministicResolution)],
      ["First pass", percent(rates.firstPass), "  Resolved by retrieval", ofTurns(rates.retrieval)],
      ["Clarification", percent(rates.clarification), "  Needed a model", ofTurns(rates.llmDependency)],
      ["Correction", percent(rates.correction), "  Policy denials", String(report.policyDenials)],
      ["Wrong reference", percent(rates.wrongReference), "  Knowledge gaps", String(report.knowledgeGaps)],
      ["Failed calls", percent(rates.executionFailure), "  UI gaps", String(report.uiGaps)],
      ["Average task", durationIfAny(latency?.averageMs), "  Praise", String(feedback.positive)],
      ["p95 task", durationIfAny(latency?.p95Ms), "  Complaints", String(feedback.strongNegative)],
      ["Quality", report.quality.toFixed(2), "  Weak signals", String(feedback.weakNegative)],
    ],
    [1, 3],
  );
}

function groups(entries: readonly (Figures & { id: string })[], limit = SHOWN): Text[] {
  if (entries.length === 0) return [];
  const headings = ["", "tasks", "completion", "first pass", "clarification", "correction", "failed calls"];
  const row = ({ id, tasks, rates }: Figures & { id: string }): Text[] => [
    id,
    String(tasks),
    ...[rates.completion, rates.firstPass, rates.clarification, rates.correction, rates.executionFailure].map(percent),
  ];
  return capped(entries, limit, (shown) => headedTable(headings, shown.map(row), [1, 2, 3, 4, 5, 6]));
}

function capabilities(entries: readonly CapabilityFigures[]): Text[] {
  if (entries.length === 0) return [];
  const headings = ["", "calls", "failed", "p50", "p95", "confirm", "cancel", "retry", "undo", "main cause"];
  const row = (each: CapabilityFigures): Text[] => [
    each.id,
    String(each.invocations),
    String(each.failures),
    durationIfAny(each.p50Ms),
    durationIfAny(each.p95Ms),
    ...[each.confirmationRate, each.cancellationRate, each.retryRate, each.undoRate].map(percent),
    each.mainReason ?? "",
  ];
  return capped(entries, SHOWN, (shown) => headedTable(headings, shown.map(row), [1, 2, 3, 4, 5, 6, 7, 8]));
}

export function reportView(report: LearningReport): Text[] {
  const { overflowed, invalid } = report.dropped;
  const dropped = `Not kept: ${count(overflowed, "event")} that overflowed the buffer, and ${invalid} invalid.`;
  const warnings = overflowed + invalid === 0 ? [] : ["", yellow(dropped)];
  if (report.tasks === 0) return [`The tenant "${report.tenant}" has no tasks in this period.`, ...warnings];
  const outcomes = Object.entries(report.outcomes).filter(([, tasks]) => tasks > 0);
  const points = (report.series ?? []).map((point) => ({ ...point, id: instant(point.start) }));
  return [
    joined([bold(count(report.tasks, "task")), count(report.events, "event"), `tenant ${report.tenant}`]),
    dim(outcomes.map(([outcome, tasks]) => `${tasks} ${outcome}`).join(", ")),
    "",
    ...overview(report),
    ...section("Capabilities", capabilities(report.capabilities)),
    ...section("Domains", groups(report.domains)),
    ...section("Interfaces", groups(report.interfaces)),
    ...section(
      "Errors",
      table(
        report.errors.map((error) => [String(error.count), error.errorClass]),
        [0],
      ),
    ),
    ...section("Over time", groups(points, points.length)),
    ...warnings,
  ];
}

function ranked(entries: readonly (readonly [count: number, sequence: readonly string[]])[]): Text[] {
  const row = ([times, sequence]: (typeof entries)[number]): Text[] => [
    String(times),
    sequence.length === 0 ? dim("(no calls)") : joined(sequence, dim(" → ")),
  ];
  return capped(entries, SHOWN_SEQUENCES, (shown) => table(shown.map(row), [0]));
}

export function miningView({ cases, events, variants, directlyFollows, sequences }: Mining): Text[] {
  return [
    joined([bold(count(cases, "case")), count(events, "call"), count(variants.length, "variant")]),
    ...section("Variants, by cases", ranked(variants.map((each) => [each.count, each.sequence]))),
    ...section("Directly follows", ranked(directlyFollows.map((each) => [each.count, [each.from, each.to]]))),
    ...section("Frequent stretches, by cases", ranked(sequences.map((each) => [each.cases, each.sequence]))),
  ];
}
