import { isWrite } from "../../model/capability.js";
import { groupBy } from "../../model/multimap.js";
import type { RunStep, StepStatus } from "../../model/run.js";
import { capped, table } from "../terminal/layout.js";
import { bold, cyan, dim, green, joined, magenta, red, type Text, yellow } from "../terminal/text.js";
import { limitOn, type Screen } from "./screen.js";
import { type TimelineRow, timeline } from "./timeline.js";

const MOST_STEPS_LISTED = 40;
/** An idle stretch longer than this, such as the wait for a person, is cut out of the timeline. */
const LONGEST_GAP_MS = 250;

const LOOKS: Readonly<Record<StepStatus, { mark: string; word: string; paint: (text: Text) => Text }>> = {
  PENDING: { mark: "○", word: "to do", paint: dim },
  RUNNING: { mark: "▸", word: "running", paint: cyan },
  WAITING: { mark: "◔", word: "waiting", paint: yellow },
  COMPLETED: { mark: "✓", word: "done", paint: green },
  SKIPPED: { mark: "✓", word: "skipped: done already", paint: dim },
  FAILED: { mark: "✗", word: "failed", paint: red },
  IN_DOUBT: { mark: "?", word: "in doubt", paint: yellow },
  CANCELLED: { mark: "–", word: "not run", paint: dim },
  WITHDRAWN: { mark: "↺", word: "withdrawn", paint: dim },
};

/** When each step started, counting only the time in which the run was busy. */
function busyOffsets(steps: readonly RunStep[]): Map<RunStep, number> {
  const started = steps.flatMap((step) => (step.startedAt ? [{ step, at: Date.parse(step.startedAt) }] : []));
  const offsets = new Map<RunStep, number>();
  let origin: number | undefined;
  let busyUntil = 0;
  for (const { step, at } of started.sort((a, b) => a.at - b.at)) {
    if (origin === undefined) origin = at;
    else if (at - busyUntil > LONGEST_GAP_MS) origin += at - busyUntil;
    offsets.set(step, at - origin);
    busyUntil = Math.max(busyUntil, at + (step.durationMs ?? 0));
  }
  return offsets;
}

function rowOf(step: RunStep, startMs: number | undefined, names: ReadonlyMap<string, string>): TimelineRow {
  const { mark, word, paint } = LOOKS[step.status];
  const isDone = step.status === "COMPLETED";
  const name = isWrite(step) ? bold(step.capabilityId) : step.capabilityId;
  const barPaint = isDone && isWrite(step) ? magenta : paint;
  const lengthMs = step.durationMs;
  return {
    label: [paint(mark), " ", name, step.item === undefined ? "" : dim(` #${step.item}`)],
    span:
      startMs === undefined || lengthMs === undefined ? undefined : { startMs, lengthMs, glyph: "█", paint: barPaint },
    note: joined([
      isDone ? "" : paint(word),
      step.error === undefined || isDone ? "" : paint(step.error.message),
      isWrite(step) ? magenta(step.effect) : "",
      step.attempts > 1 ? dim(`call ${step.attempts}`) : "",
      step.verifies === undefined ? "" : dim(`verifies ${names.get(step.verifies) ?? step.verifies}`),
      step.compensates === undefined ? "" : yellow(`undoes ${names.get(step.compensates) ?? step.compensates}`),
      step.agentId === undefined ? "" : dim(`by ${step.agentId}`),
    ]),
  };
}

function tally(steps: readonly RunStep[]): Text {
  const byStatus = Object.entries(LOOKS).map(([status, { word, paint }]) => {
    const amount = steps.filter((step) => step.status === status).length;
    return amount === 0 ? "" : paint(`${amount} ${word}`);
  });
  return joined(byStatus);
}

/** A timeline of the steps in the order in which they ran; for a large run, a tally by capability. */
export function runStepsView(steps: readonly RunStep[], screen: Screen): Text[] {
  if (steps.length > limitOn(screen, MOST_STEPS_LISTED)) {
    const groups = [...groupBy(steps, (step) => step.capabilityId)];
    const hasTrouble = ([, group]: [string, RunStep[]]): number => Number(group.some((step) => step.error));
    groups.sort((a, b) => hasTrouble(b) - hasTrouble(a));
    return capped(groups, MOST_STEPS_LISTED, (shown) => table(shown.map(([id, group]) => [id, tally(group)])));
  }
  const offsets = busyOffsets(steps);
  const names = new Map(steps.map((step) => [step.id, step.capabilityId]));
  const ordered = [...offsets.keys(), ...steps.filter((step) => !offsets.has(step))];
  return timeline(
    ordered.map((step) => rowOf(step, offsets.get(step), names)),
    screen.width - 2,
  );
}
