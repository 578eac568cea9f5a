import { isRecord } from "../../model/facts.js";
import { toJson } from "../terminal/json.js";
import { table } from "../terminal/layout.js";
import { dim, type Text } from "../terminal/text.js";
import { limitOn, type Screen } from "./screen.js";

/** An input is what a person approves, so more of it is shown. */
const LONGEST = { input: 2000, output: 300 };

const MOST_FIELDS = 30;

/** As JSON, so that text cannot pass for a number or for more fields. A cut is always said. */
export function valueText(value: unknown, screen: Screen, longest = LONGEST.input): Text {
  const json = toJson(value);
  const limit = limitOn(screen, longest);
  if (json.length <= limit) return json;
  // Each field is cut by itself, so that a long text cannot hide the path that it goes to.
  const fields = isRecord(value) && json.startsWith("{") && longest > LONGEST.output ? Object.entries(value) : [];
  if (fields.length === 0 || fields.length > MOST_FIELDS)
    return [json.slice(0, limit), dim(`… and ${json.length - limit} more characters (see --json)`)];
  const shown = fields.map(([name, field], index) => [
    index === 0 ? "" : ",",
    toJson(name),
    ":",
    valueText(field, screen, longest / 4),
  ]);
  return ["{", shown, "}"];
}

export function factsView(facts: Readonly<Record<string, unknown>>, screen: Screen): Text[] {
  return table(Object.entries(facts).map(([name, value]) => [name, valueText(value, screen, LONGEST.output)]));
}

export function factsText(facts: unknown, screen: Screen): Text {
  if (!isRecord(facts)) return valueText(facts, screen);
  return Object.entries(facts).map(([name, value], index) => [
    index === 0 ? "" : ", ",
    dim(name, "="),
    valueText(value, screen),
  ]);
}
