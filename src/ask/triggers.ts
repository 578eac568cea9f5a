import { isDeepStrictEqual } from "node:util";
import { coerceInput } from "../catalog/inputs.js";
import type { Question } from "../model/asking.js";
import type { Catalog } from "../model/catalog.js";
import { type Facts, newFacts } from "../model/facts.js";
import type { Goal } from "../model/goal.js";
import type { Language } from "../model/planning.js";
import { parsePhrase, phraseFault, type TriggerPhrase } from "../model/trigger-phrase.js";
import { type Reading, Request } from "./phrase-match.js";
import { questionOnMissing, questionsIn } from "./questions.js";

export interface GoalPhrase {
  goalId: string;
  phrase: string;
}

export interface TriggerQuery {
  catalog: Catalog;
  words: string;
  /** The inputs that the caller gave beside the words. */
  given: Readonly<Facts>;
  language: Language | undefined;
}

/** `unfit`: a phrase matched, but with a value that its fact cannot take. A model may read the request better. */
export type TriggerResult = { goal: Goal; phrase: string; input: Facts } | (Question & { unfit?: boolean });

interface Match {
  goal: Goal;
  phrase: string;
  slots: readonly string[];
  input: Facts;
  fixed: Reading["fixed"];
  /** The slots whose values their facts cannot take. */
  unfit: string[];
}

export function phrasesOf({ goals }: Catalog): GoalPhrase[] {
  return [...goals.values()].flatMap(({ id, triggers }) => triggers.map((phrase) => ({ goalId: id, phrase })));
}

/** Resolves a request with no model. Undefined if no phrase matches it. */
export function resolveByPhrases(query: TriggerQuery, phrases: readonly GoalPhrase[]): TriggerResult | undefined {
  const request = new Request(query.words);
  const all = phrases.flatMap((phrase) => matchesOf(query.catalog, request, phrase));
  // A closer phrase wins even with a bad value: the looser one would take its words for a value.
  const closest = all.filter((match) => !all.some((other) => isCloser(other, match)));
  const fitting = closest.filter(({ unfit }) => unfit.length === 0);
  if (fitting.length > 0) return choose(query, fitting);
  const [match] = closest;
  if (match === undefined) return undefined;
  const question = questionOnMissing(match.goal, match.unfit, newFacts(), query.language);
  return question && { ...question, unfit: true };
}

function matchesOf(catalog: Catalog, request: Request, { goalId, phrase }: GoalPhrase): Match[] {
  const goal = catalog.goals.get(goalId);
  const parsed = parsePhrase(phrase);
  // A learned phrase may have outlived its goal, or an input of it.
  if (goal === undefined || phraseFault(parsed, [...goal.inputs, ...goal.optional]) !== undefined) return [];
  const whole = request.readAs(parsed);
  const readings = whole.length > 0 ? whole : request.readAs(withoutLastSlot(parsed));
  return readings.map(({ values, fixed }) => {
    const input = newFacts();
    for (const [name, text] of values) if (text !== "") input[name] = coerceInput(catalog, name, text);
    const unfit = Object.keys(input).filter((name) => catalog.checkFact(name, input[name]) !== undefined);
    return { goal, phrase, slots: parsed.slots, input, fixed, unfit };
  });
}

/** "Open permit" is "open permit {id}" with its value left out. */
function withoutLastSlot(phrase: TriggerPhrase): TriggerPhrase {
  if (phrase.slots.length === 0 || phrase.texts.at(-1) !== "") return phrase;
  return { texts: phrase.texts.slice(0, -1), slots: phrase.slots.slice(0, -1) };
}

/** Whether one phrase's own words cover all that the other's do, and more; or the same, and it lacks no value. */
function isCloser(a: Match, b: Match): boolean {
  if (a.fixed.size < b.fixed.size || ![...b.fixed].every((position) => a.fixed.has(position))) return false;
  return a.fixed.size > b.fixed.size || (isFilled(a) && !isFilled(b));
}

function isFilled({ slots, input }: Match): boolean {
  return slots.every((slot) => slot in input);
}

function choose({ given, language }: TriggerQuery, matches: readonly Match[]): TriggerResult | undefined {
  const [first] = matches;
  if (first === undefined) return undefined;
  const say = questionsIn(language);
  const goals = [...new Set(matches.map(({ goal }) => goal.id))].sort();
  if (goals.length > 1) return { question: say.whichGoal(goals.join(", ")), goals };

  const { goal, phrase, input, slots } = first;
  const disputed = [...new Set(matches.flatMap((match) => Object.keys(match.input)))].filter((name) => {
    const values = [...matches.map((match) => match.input[name]), ...(name in given ? [given[name]] : [])];
    return values.some((value) => !isDeepStrictEqual(value, values[0]));
  });
  if (disputed.length > 0) return { question: say.whichValues(disputed.join(", ")), goals, missing: disputed };
  return (
    questionOnMissing(goal, [...goal.inputs, ...slots], { ...input, ...given }, language) ?? { goal, phrase, input }
  );
}
