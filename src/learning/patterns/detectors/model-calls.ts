import type { TaskEvent } from "../../events/event.js";
import { type Detector, inTasks, type Observation, observed } from "../detector.js";
import { NAMES, textIn, usedModel } from "../fields.js";
import { triggerFor } from "../goals.js";
import { isYesOrNo, phraseOf, wordingOf } from "../phrases.js";
import { intentIn } from "../task-view.js";

const CONFIRMATION = "(confirmation)";

function turnsIn(events: readonly TaskEvent[]): TaskEvent[][] {
  const turns: TaskEvent[][] = [];
  for (const event of events) {
    if (event.type === "MESSAGE_RECEIVED") turns.push([]);
    turns.at(-1)?.push(event);
  }
  return turns;
}

function observeTurn(turn: readonly TaskEvent[], misunderstood: boolean): Observation[] {
  const message = textIn(turn[0], NAMES.message);
  const phrase = phraseOf(message);
  if (phrase !== undefined && isYesOrNo(phrase)) return observed(phrase, turn.some(usedModel), CONFIRMATION);
  const intent = intentIn(turn);
  const understanding = turn.filter(({ type }) => type === "MESSAGE_RECEIVED" || type === "INTENT_RESOLVED");
  const shows = understanding.some(usedModel) && !misunderstood && intent !== undefined;
  return observed(phrase, shows, intent, shows ? wordingOf(message) : undefined);
}

export const avoidableModelCalls: Detector = {
  name: "avoidable-model-call",
  category: "PERFORMANCE",
  repeats: true,
  leastAgreement: 0.9,
  observe: ({ events, misunderstood }) => turnsIn(events).flatMap((turn) => observeTurn(turn, misunderstood)),
  advise(pattern, catalog) {
    const { subject, sign } = pattern;
    const problem = `A model was called to understand "${pattern.detail ?? subject}" ${inTasks(pattern)}.`;
    if (sign === CONFIRMATION) return { problem, remedy: "Resolve it as an answer, without a model.", resources: [] };
    const remedy = `It meant ${sign}: make it a trigger.`;
    return { problem, remedy, resources: [sign], artifact: triggerFor(catalog, pattern.detail, sign) };
  },
};
