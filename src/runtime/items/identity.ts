import { Decimal } from "../../model/decimal.js";
import { isRecord } from "../../model/facts.js";
import type { Each } from "../../model/goal.js";
import { compileExpression } from "../../policy/expression.js";
import type { ItemInputs } from "./list.js";

const FIELD_OF_ITEM = /^\s*item\.(\w+)\s*$/;
const ID_LIKE = /(^|_)id$|[a-z0-9](Id|ID)$|^(Id|ID)$/;
const KEY_LIKE = /^(number|sku|key|code|uuid|guid|ref|reference|slug|email|name)$/i;

/** A value that an item took from its entry: an input, or one field of an input that is a record. */
interface Part {
  input: string | undefined;
  field: string;
  value: unknown;
}

export interface Identity {
  /** What tells the entry from the others in any reading of the list. Absent if nothing does. */
  text: string | undefined;
  /** The inputs that are no more than that, and so cannot change. */
  inputs: readonly string[];
  /** It was found by a field's name, and may be shared: `customerId` does not tell one invoice from the next. */
  isGuess: boolean;
}

/** An item is known by the one plain value that it takes, or else by `id`, or else by its fields like `orderId` or `sku`. */
export function identityOf(each: Each, inputs: ItemInputs): Identity {
  const taken = inputs.filter(([name]) => compileExpression(each.with[name] ?? "null").variables.has("item"));
  const parts = taken.flatMap(([name, value]): Part[] => {
    if (isRecord(value))
      return Object.entries(value).map(([field, inner]) => ({ input: undefined, field, value: inner }));
    return [{ input: name, field: FIELD_OF_ITEM.exec(each.with[name] ?? "")?.[1] ?? name, value }];
  });
  const plain = parts.filter(({ value }) => typeof value !== "object" || value instanceof Decimal);
  const choices = [
    taken.length === 1 ? plain.filter(({ input }) => input !== undefined) : [],
    plain.filter(({ field }) => field === "id"),
    plain.filter(({ field, input = "" }) => ID_LIKE.test(field) || ID_LIKE.test(input)),
    plain.filter(({ field }) => KEY_LIKE.test(field)),
  ];
  const chosen = choices.find((choice) => choice.length > 0);
  return {
    text: chosen && JSON.stringify(chosen.map(({ field, value }) => `${field} ${value}`).sort()),
    inputs: chosen?.flatMap(({ input }) => input ?? []) ?? [],
    isGuess: chosen !== choices[0] && chosen !== choices[1],
  };
}
