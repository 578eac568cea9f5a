import { isUiGap } from "../../tasks/summary.js";
import { type Detector, inTasks, observed } from "../detector.js";
import { firstText, foundLittle, NAMES, usedModel } from "../fields.js";
import { asksWhere, isQuestion, phraseOf } from "../phrases.js";
import type { TaskView } from "../task-view.js";

/** With fewer different questions than this, each is still expected to be only one of this many. */
const LEAST_QUESTIONS = 10;

function questionOf(task: TaskView): string | undefined {
  const retrievals = task.of("KNOWLEDGE_RETRIEVED");
  if (retrievals.length > 0) return phraseOf(firstText(retrievals, NAMES.query)) ?? task.phrase;
  const onlyAsks = task.phrase !== undefined && isQuestion(task.phrase) && task.record.operations.length === 0;
  return onlyAsks ? task.phrase : undefined;
}

function isUnanswered(task: TaskView): boolean {
  return task.of("KNOWLEDGE_RETRIEVED").some(foundLittle);
}

export const knowledgeGaps: Detector = {
  name: "knowledge-gap",
  category: "KNOWLEDGE",
  family: "knowledge",
  observe(task) {
    const retrievals = task.of("KNOWLEDGE_RETRIEVED");
    const topic = firstText(retrievals, NAMES.element) ?? questionOf(task) ?? retrievals[0]?.capabilityId;
    return observed(retrievals.length > 0 ? topic : undefined, isUnanswered(task));
  },
  advise: (pattern) => ({
    problem: `The documentation had no good answer on "${pattern.subject}" ${inTasks(pattern)}.`,
    remedy: "Write one.",
    resources: [pattern.subject, pattern.screen],
  }),
};

export const poorDocumentation: Detector = {
  name: "poor-documentation",
  category: "KNOWLEDGE",
  family: "knowledge",
  observe(task) {
    const isPuzzled = task.record.feedback.some(({ kind }) => kind === "confusion");
    const asked = isPuzzled || task.of("KNOWLEDGE_RETRIEVED").length > 0 || questionOf(task) !== undefined;
    return task.record.capabilityIds.flatMap((id) => observed(id, asked));
  },
  advise(pattern, catalog) {
    const capability = catalog?.capabilities.get(pattern.subject);
    return {
      problem: `Users of ${pattern.subject} had to ask about it ${inTasks(pattern)}.`,
      remedy:
        capability !== undefined && !capability.description
          ? "It has no description: write one."
          : "Improve its documentation.",
      resources: [pattern.subject],
    };
  },
};

export const cacheableQuestions: Detector = {
  name: "cacheable-question",
  category: "PERFORMANCE",
  repeats: true,
  observe(task) {
    const question = questionOf(task);
    const tookWork = task.of("KNOWLEDGE_RETRIEVED").length > 0 || task.events.some(usedModel);
    const isSettled = !isUnanswered(task) && !task.misunderstood && task.record.operations.length === 0;
    // An answer about the element in view differs from one element to the next.
    const element = firstText(task.events, NAMES.element);
    return observed(question && "", tookWork && isSettled, element ? `${question} (${element})` : question);
  },
  chance: (_, { tasks, signs }) => ({ trials: tasks, rate: 1 / Math.max(LEAST_QUESTIONS, signs) }),
  advise: ({ sign, tasks }) => ({
    problem: `"${sign}" was answered afresh in ${tasks} tasks.`,
    remedy: "Cache the answer, or rank its source first.",
    resources: [],
  }),
};

export const uiGaps: Detector = {
  name: "ui-gap",
  category: "UI",
  family: "misunderstanding",
  observe(task) {
    const commands = task.of("UI_COMMAND_FAILED", "UI_COMMAND_SUCCEEDED");
    const gaps = task.events.filter(isUiGap);
    const seeks = task.phrase !== undefined && asksWhere(task.phrase);
    if (commands.length + gaps.length === 0 && !seeks) return [];
    const about = [...gaps, ...commands];
    const element = firstText(about, NAMES.element) ?? firstText(about, NAMES.target) ?? task.phrase;
    const wasLost = seeks && commands.length === 0 && (task.misunderstood || task.record.finalOutcome !== "SUCCESS");
    return observed(element ?? about[0]?.capabilityId ?? task.screen ?? "(unnamed)", gaps.length > 0 || wasLost);
  },
  advise: (pattern) => ({
    problem: `The agent could not find or use "${pattern.subject}" on the screen ${inTasks(pattern)}.`,
    remedy: "Give the element a semantic id and the names that users call it by.",
    resources: [pattern.subject, pattern.screen],
  }),
};
