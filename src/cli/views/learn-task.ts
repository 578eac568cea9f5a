import type { EventPayload } from "../../learning/events/event.js";
import type { Choice, TaskTrace, TraceStep } from "../../learning/tasks/trace.js";
import { count, duration } from "../terminal/figures.js";
import { capped, section, table } from "../terminal/layout.js";
import { bold, dim, joined, red, type Text } from "../terminal/text.js";

const SHOWN_STEPS = 200;

function stepRow(step: TraceStep): Text[] {
  const { text, reference, target, errorClass, error } = step.payload as EventPayload;
  const details = [step.capabilityId ?? step.intentId, text, reference, target, errorClass, error, step.outcome];
  return [
    dim(`+${duration(step.offsetMs)}`),
    step.stage,
    step.problem ? red(step.eventType) : step.eventType,
    joined(details.map((detail) => detail ?? "")),
  ];
}

function choiceRow({ capabilityId, intentId, target, evidence, policy, confidence }: Choice): Text[] {
  const facts = Object.entries({ intent: intentId, target, policy, confidence }).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name} ${value}`],
  );
  return [capabilityId, joined([...facts, ...evidence])];
}

export function taskView({ task, trace, firstProblem, choices }: TaskTrace): Text[] {
  const frictions = [
    count(task.clarificationCount, "clarification"),
    count(task.correctionCount, "correction"),
    count(task.retryCount, "retry", "retries"),
    ...task.feedback.map(({ kind, strength }) => `${kind} (${strength})`),
  ];
  return [
    joined([
      bold(task.taskId),
      task.finalOutcome,
      duration(task.durationMs),
      `quality ${task.quality.score.toFixed(2)}`,
    ]),
    dim(frictions.join(", ")),
    ...(firstProblem ? [red(`First problem: ${firstProblem.eventType}, at the ${firstProblem.stage} stage`)] : []),
    ...section(
      "Trace",
      capped(trace, SHOWN_STEPS, (shown) => table(shown.map(stepRow), [0])),
    ),
    ...section("Why each capability", table(choices.map(choiceRow))),
  ];
}
