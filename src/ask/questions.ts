import type { Question } from "../model/asking.js";
import type { Facts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import type { Language } from "../model/planning.js";

const QUESTIONS = {
  en: {
    missing: (goal: string, names: string) => `"${goal}" needs ${names}. What should it be?`,
    whichGoal: (goals: string) => `That could mean more than one goal: ${goals}. Which one?`,
    whichValues: (names: string) =>
      `It is not clear what ${names} should be. Put each value in quotes, and give it once.`,
  },
  "pt-BR": {
    missing: (goal: string, names: string) => `"${goal}" precisa de ${names}. Qual é o valor?`,
    whichGoal: (goals: string) => `Isso pode indicar mais de um objetivo: ${goals}. Qual deles?`,
    whichValues: (names: string) => `O valor de ${names} não está claro. Ponha cada valor entre aspas, uma só vez.`,
  },
} satisfies Record<Language, object>;

export function questionsIn(language: Language = "en"): (typeof QUESTIONS)[Language] {
  return QUESTIONS[language];
}

/** Asks for the `wanted` inputs that have no value. */
export function questionOnMissing(
  goal: Goal,
  wanted: readonly string[],
  values: Readonly<Facts>,
  language: Language | undefined,
): Question | undefined {
  const missing = [...new Set(wanted)].filter((name) => !Object.hasOwn(values, name));
  if (missing.length === 0) return undefined;
  return { question: questionsIn(language).missing(goal.id, missing.join(", ")), goals: [goal.id], missing };
}
