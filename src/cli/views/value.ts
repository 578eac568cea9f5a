import { isRecord } from "../../model/facts.js";
import { toJson } from "../terminal/json.js";
import { table } from "../terminal/layout.js";
import { dim, type Text } from "../terminal/text.js";
import { limitOn, type Screen } from "./screen.js";

/** An input is what a person approves, so more of it is shown. */
const LONGEST = { input: 2000, output: 300 };

/** As JSON, so that text cannot pass for a number or for more fields. A cut is always said. */
export function valueText(value: unknown, screen: Screen, longest = LONGEST.input): Text {
  const json = toJson(value);
  const limit = limitOn(screen, longest);
  return json.length <= limit
    ? json
    : [json.slice(0, limit), dim(`… and ${json.length - limit} more characters (see --json)`)];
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
