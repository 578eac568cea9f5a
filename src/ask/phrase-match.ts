import type { TriggerPhrase } from "../model/trigger-phrase.js";
import { foldRequest, foldText, lengthWithoutClosing } from "./folding.js";

const QUOTED = /"[^"]*"|“[^“”]*”/g;
const WHOLLY_QUOTED = /^(?:"[^"]*"|“[^“”]*”)$/;

/** One way to read a request as a phrase. */
export interface Reading {
  /** By slot, exactly as the user wrote them. */
  values: ReadonlyMap<string, string>;
  /** The positions that the phrase's own words account for. */
  fixed: ReadonlySet<number>;
}

/** A request, ready to be matched. It only ever searches for plain text, so no phrase or request can make it slow. */
export class Request {
  readonly #original: string;
  readonly #offsets: readonly number[];
  /** What stands in quotes is blanked out, so that it can only be a value. */
  readonly #text: string;

  constructor(original: string) {
    const { text, offsets } = foldRequest(original);
    this.#original = original;
    this.#offsets = offsets;
    this.#text = text.replace(QUOTED, (quoted) => quoted.charAt(0) + "\0".repeat(quoted.length - 2) + quoted.slice(-1));
  }

  /** None, one, or the two outermost of several: "move a to b to c" has no one reading as "move {x} to {y}". */
  readAs(phrase: TriggerPhrase): Reading[] {
    const texts = foldedTexts(phrase);
    const [first = "", last = ""] = [texts[0], texts.at(-1)];
    if (phrase.slots.length === 0) return this.#text === first ? [this.#reading(phrase, texts, [0])] : [];
    if (!this.#text.startsWith(first) || !this.#text.endsWith(last)) return [];
    const earliest = this.#earliest(texts);
    if (earliest === undefined) return [];
    const latest = this.#latest(texts);
    const placements = earliest.join() === latest.join() ? [earliest] : [earliest, latest];
    return placements.map((starts) => this.#reading(phrase, texts, starts));
  }

  /** Where each text starts, with every slot as short as it can be. */
  #earliest(texts: readonly string[]): number[] | undefined {
    const starts = [0];
    let from = (texts[0]?.length ?? 0) + 1;
    for (const text of texts.slice(1, -1)) {
      const start = this.#text.indexOf(text, from);
      if (start < 0) return undefined;
      starts.push(start);
      from = start + text.length + 1;
    }
    const lastStart = this.#text.length - (texts.at(-1)?.length ?? 0);
    return lastStart < from ? undefined : [...starts, lastStart];
  }

  /** The same from the other end. A placement is known to exist. */
  #latest(texts: readonly string[]): number[] {
    let next = this.#text.length - (texts.at(-1)?.length ?? 0);
    const starts = [next];
    for (const text of texts.slice(1, -1).reverse()) {
      next = this.#text.lastIndexOf(text, next - 1 - text.length);
      starts.unshift(next);
    }
    return [0, ...starts];
  }

  #reading({ slots }: TriggerPhrase, texts: readonly string[], starts: readonly number[]): Reading {
    const values = new Map<string, string>();
    const fixed = new Set<number>();
    for (const [index, start] of starts.entries()) {
      const end = start + (texts[index]?.length ?? 0);
      for (let position = start; position < end; position++) fixed.add(position);
      const slot = slots[index];
      if (slot === undefined) break;
      const value = this.#original.slice(this.#offsets[end], this.#offsets[starts[index + 1] ?? end]).trim();
      values.set(slot, WHOLLY_QUOTED.test(value) ? value.slice(1, -1) : value);
    }
    return { values, fixed };
  }
}

function foldedTexts({ texts }: TriggerPhrase): string[] {
  return texts.map((text, index) => {
    const closed = index === texts.length - 1 ? text.slice(0, lengthWithoutClosing(text)) : text;
    return foldText(index === 0 ? closed.trimStart() : closed);
  });
}
