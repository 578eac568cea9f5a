import { canonicalText } from "../../model/codec.js";
import { type Facts, newFacts } from "../../model/facts.js";

/** The fact that a run's input stands for, if it is a literal of a plan. */
export function factBehind(key: string): string | undefined {
  return /^\$\d+:(.*)$/s.exec(key)?.[1];
}

/** A plan holds no values, so each literal becomes an input of the run. Equal values of one fact share a key. */
export class Literals {
  readonly values: Facts = newFacts();
  readonly #keysByFact = new Map<string, Map<string, string>>();
  #count = 0;

  /** `held` are the inputs of a run under way. */
  constructor(held: Readonly<Facts> = {}) {
    for (const [key, value] of Object.entries(held)) {
      const fact = factBehind(key);
      if (fact !== undefined) this.#add(fact, canonicalText(value), value, key);
    }
  }

  keyOf(fact: string, value: unknown): string {
    const text = canonicalText(value);
    return this.#keysByFact.get(fact)?.get(text) ?? this.#add(fact, text, value, `$${this.#count + 1}:${fact}`);
  }

  find(fact: string, value: unknown): string | undefined {
    return this.#keysByFact.get(fact)?.get(canonicalText(value));
  }

  /** The facts that have one value throughout, and the names of those that have several. */
  byFact(): { facts: Facts; ambiguous: Set<string> } {
    const facts = newFacts();
    const ambiguous = new Set<string>();
    for (const [fact, keys] of this.#keysByFact) {
      const [key = ""] = keys.values();
      if (keys.size === 1) facts[fact] = this.values[key];
      else ambiguous.add(fact);
    }
    return { facts, ambiguous };
  }

  #add(fact: string, text: string, value: unknown, key: string): string {
    this.#keysByFact.set(fact, (this.#keysByFact.get(fact) ?? new Map<string, string>()).set(text, key));
    this.values[key] = value;
    this.#count++;
    return key;
  }
}
