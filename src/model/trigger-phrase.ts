/** A phrase cut at its `{slots}`. There is one more text than slots: the first and the last may be empty. */
export interface TriggerPhrase {
  texts: readonly string[];
  slots: readonly string[];
}

export function parsePhrase(phrase: string): TriggerPhrase {
  const parts = phrase.split(/\{([^{}]*)\}/);
  return {
    texts: parts.filter((_, index) => index % 2 === 0),
    slots: parts.filter((_, index) => index % 2 === 1).map((slot) => slot.trim()),
  };
}

/** Why a phrase cannot be a trigger of a goal that has these inputs, if it cannot. */
export function phraseFault({ texts, slots }: TriggerPhrase, inputs: readonly string[]): string | undefined {
  if (texts.some((text) => /[{}]/.test(text))) return "has a brace that is not closed";
  const unknown = slots.find((slot) => !inputs.includes(slot));
  if (unknown !== undefined) return `has the slot {${unknown}}, which is not an input of the goal`;
  if (new Set(slots).size < slots.length) return "has the same slot twice";
  if (texts.slice(1, -1).includes("")) return "has two slots with nothing between them";
  if (!texts.some((text) => /[\p{L}\p{N}]/u.test(text))) return "has no word of its own, so any request would match";
  return undefined;
}
