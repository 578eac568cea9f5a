import { type Detector, inTasks, observed } from "../detector.js";
import { firstText, NAMES } from "../fields.js";
import { triggerFor } from "../goals.js";
import { phraseOf, pointingIn, termsOf, wordingOf } from "../phrases.js";
import type { TaskView } from "../task-view.js";

const family = "misunderstanding";
const AGREEMENT = 0.8;
/** One question is a pattern of its own only when it is asked in more than this part of all tasks. */
const USUAL_QUESTION_RATE = 0.15;

function referenceOf(task: TaskView): string | undefined {
  const events = task.of("REFERENCE_AMBIGUOUS", "REFERENCE_RESOLVED");
  const named = firstText(events, NAMES.reference) ?? firstText(task.events, ["reference"]);
  const fallback = task.record.references.ambiguous > 0 ? task.phrase : undefined;
  return phraseOf(named) ?? pointingIn(task.phrase) ?? fallback;
}

export const references: Detector = {
  name: "reference",
  category: "REFERENCE",
  family,
  observe(task) {
    const { ambiguous, wrong } = task.record.references;
    const isAboutIntent = task.of("INTENT_AMBIGUOUS").length > 0;
    const selection = firstText(task.events, NAMES.selection);
    const meantSelection = selection !== undefined && selection === firstText(task.events.toReversed(), NAMES.target);
    const shows = ambiguous + wrong > 0 || (task.misunderstood && !isAboutIntent);
    return observed(referenceOf(task), shows, "", meantSelection ? "selection" : undefined);
  },
  advise: (pattern) => ({
    problem: `"${pattern.subject}" was ambiguous or wrongly resolved ${inTasks(pattern)}.`,
    remedy: pattern.detail
      ? "Resolve it as the selected entity, which is what users meant."
      : "Give it a rule that resolves it from the context.",
    resources: [pattern.screen],
  }),
};

export const synonyms: Detector = {
  name: "synonym",
  category: "INTENT",
  family,
  repeats: true,
  leastAgreement: AGREEMENT,
  observe: ({ phrase, message, misunderstood, intent }) =>
    observed(phrase, misunderstood && intent !== undefined, intent, misunderstood ? wordingOf(message) : undefined),
  advise: (pattern, catalog) => ({
    problem: `"${pattern.detail ?? pattern.subject}" was misunderstood at first, and meant ${pattern.sign}, ${inTasks(pattern)}.`,
    remedy: `Make it a trigger of ${pattern.sign}.`,
    resources: [pattern.sign],
    artifact: triggerFor(catalog, pattern.detail, pattern.sign),
  }),
};

export const unclearPhrases: Detector = {
  name: "unclear-phrase",
  category: "INTENT",
  family,
  observe: ({ phrase, misunderstood }) => observed(phrase, misunderstood),
  advise: (pattern) => ({
    problem: `"${pattern.subject}" needed a clarification or a correction ${inTasks(pattern)}.`,
    remedy: "Find out what users mean by it, and resolve it from the context.",
    resources: [pattern.screen],
  }),
};

/** A synonym inside requests that are otherwise worded freely. */
export const terms: Detector = {
  name: "term",
  category: "INTENT",
  family,
  repeats: true,
  leastAgreement: AGREEMENT,
  observe: ({ phrase = "", misunderstood, intent }) =>
    termsOf(phrase).flatMap((term) => observed(term, misunderstood && intent !== undefined, intent)),
  advise: (pattern) => ({
    problem: `Requests with "${pattern.subject}" were misunderstood at first, and meant ${pattern.sign}, ${inTasks(pattern)}.`,
    remedy: `Add it to the vocabulary of ${pattern.sign}.`,
    resources: [pattern.sign],
  }),
};

export const unclearIntents: Detector = {
  name: "unclear-intent",
  category: "INTENT",
  family,
  observe({ events, record, intent, misunderstood }) {
    const named = events.find(({ intentId }) => intentId !== undefined)?.intentId;
    return observed(intent ?? named ?? record.capabilityIds[0], misunderstood);
  },
  advise: (pattern) => ({
    problem: `Requests for ${pattern.subject} needed a clarification or a correction ${inTasks(pattern)}.`,
    remedy: "Review its triggers, its description and the inputs that the context could supply.",
    resources: [pattern.subject, pattern.screen],
  }),
};

/** The last resort, where the tasks have nothing in common but what was asked or corrected. */
export const repeatedQuestions: Detector = {
  name: "repeated-question",
  category: "INTENT",
  family,
  observe(task) {
    const said = phraseOf(firstText(task.of("CLARIFICATION_REQUESTED", "USER_CORRECTION"), NAMES.question));
    const isWordless = task.phrase === undefined && task.intent === undefined;
    return observed("", task.misunderstood && (said !== undefined || isWordless), said);
  },
  chance: (_, { tasks }) => ({ trials: tasks, rate: USUAL_QUESTION_RATE }),
  advise: (pattern) => ({
    problem: `A clarification or a correction${pattern.sign && ` ("${pattern.sign}")`} was needed ${inTasks(pattern)}.`,
    remedy: "Take the answer from the context.",
    resources: [pattern.screen],
  }),
};
