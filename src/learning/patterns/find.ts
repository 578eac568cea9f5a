import type { Thresholds } from "../suggestions/thresholds.js";
import type { Task } from "../tasks/read.js";
import type { Detector } from "./detector.js";
import { repeatedErrors } from "./detectors/errors.js";
import { cacheableQuestions, knowledgeGaps, poorDocumentation, uiGaps } from "./detectors/knowledge.js";
import {
  references,
  repeatedQuestions,
  synonyms,
  terms,
  unclearIntents,
  unclearPhrases,
} from "./detectors/language.js";
import { avoidableModelCalls } from "./detectors/model-calls.js";
import { frequentSequences } from "./detectors/sequences.js";
import { mayNameSomeone } from "./phrases.js";
import { type Finding, selectFindings } from "./select.js";
import { Tally, type Witness } from "./tally.js";
import { type TaskView, viewOf } from "./task-view.js";

/** Within each family, the more specific come first. */
function detectors(): Detector[] {
  return [
    uiGaps,
    references,
    synonyms,
    unclearPhrases,
    terms,
    unclearIntents,
    repeatedQuestions,
    repeatedErrors,
    frequentSequences(),
    knowledgeGaps,
    poorDocumentation,
    avoidableModelCalls,
    cacheableQuestions,
  ];
}

/** Reads each task once. */
export async function findPatterns(
  tasks: AsyncIterable<Task> | Iterable<Task>,
  thresholds: Thresholds,
): Promise<Finding[]> {
  const tallies = detectors().map((detector) => new Tally(detector));
  for await (const task of tasks) {
    const view = viewOf(task);
    let witness: Witness | undefined;
    const witnessOnce = (): Witness => {
      witness ??= witnessOf(view);
      return witness;
    };
    for (const tally of tallies) tally.add(view, witnessOnce);
  }
  return selectFindings(tallies, thresholds);
}

function witnessOf({ record, screen, message, complained }: TaskView): Witness {
  return {
    taskId: record.taskId,
    user: record.userId ?? "",
    at: record.startedAt,
    screen,
    wentWell: record.finalOutcome === "SUCCESS" && !complained,
    praised: record.feedback.some(({ kind }) => kind === "praise"),
    namesSomeone: message !== undefined && mayNameSomeone(message),
  };
}
