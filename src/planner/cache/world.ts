import { type Facts, newFacts } from "../../model/facts.js";
import type { Principal } from "../../model/principal.js";

/** All of a request that the cache key leaves out, and the principal that expressions read beside it. */
export interface Values {
  facts: Facts;
  principal: Principal;
  now: number;
}

/** It must be pure, hold no request of its own, and answer with JSON data that quotes no value. */
export type Question<Answer> = (values: Values) => Answer;

export interface Observation {
  question: Question<unknown>;
  answer: string | undefined;
}

interface Log {
  observations: Observation[] | undefined;
}

/** Past this, asking again would cost about as much as planning again. */
const MAX_OBSERVATIONS = 2048;

/**
 * The planner's only way to a value or the time. It keeps every question with its answer, so a plan
 * is right for any other request of the same shape that gives the same answers.
 */
export class World {
  readonly #values: Values;
  readonly #log: Log;
  readonly #seesFacts: boolean;

  constructor(values: Values, log: Log = { observations: [] }, seesFacts = true) {
    this.#values = values;
    this.#log = log;
    this.#seesFacts = seesFacts;
  }

  /** Undefined if the result must not be cached. */
  get observations(): readonly Observation[] | undefined {
    return this.#log.observations;
  }

  /** A question is not `volatile` only if it reads neither a known value nor the time. */
  ask<Answer>(question: Question<Answer>, volatile = true): Answer {
    const asked = this.#seesFacts ? question : blindToFacts(question);
    const answer = asked(this.#values);
    const { observations } = this.#log;
    if (volatile && observations !== undefined) {
      observations.push({ question: asked, answer: JSON.stringify(answer) });
      if (observations.length > MAX_OBSERVATIONS) this.#log.observations = undefined;
    }
    return answer;
  }

  /** The time itself. What is planned from it is good for this instant alone. */
  exactTime(): number {
    this.#log.observations = undefined;
    return this.#values.now;
  }

  /** The same world as an item sees it: the root's facts are not its own. */
  withoutFacts(): World {
    return new World(this.#values, this.#log, false);
  }
}

function blindToFacts<Answer>(question: Question<Answer>): Question<Answer> {
  return (values) => question({ ...values, facts: newFacts() });
}

export function stillHold(observations: readonly Observation[], values: Values): boolean {
  return observations.every(({ question, answer }) => JSON.stringify(question(values)) === answer);
}
