import type { AskedPlanning, Question } from "../../model/asking.js";
import type { Usage } from "../../model/failure.js";
import { count, figure } from "../terminal/figures.js";
import { bold, dim, type Text, yellow } from "../terminal/text.js";
import type { Screen } from "./screen.js";
import { factsText } from "./value.js";

export function questionView({ question }: Question): Text[] {
  return [[yellow("? "), bold(question)], dim("Nothing was started. Ask again, with the answer in the request.")];
}

export function usageText({ modelCalls = 0, inputTokens = 0, outputTokens = 0, cost }: Usage): string {
  const spent = cost === undefined ? "" : `, cost ${figure(cost)}`;
  return `${count(modelCalls, "model call")}, ${count(inputTokens + outputTokens, "token")}${spent}`;
}

/** How the words were understood, shown above the plan. */
export function interpretationView({ interpretation, usage }: AskedPlanning, screen: Screen): Text[] {
  const spent = usage === undefined ? "no model call" : usageText(usage);
  if (interpretation === undefined) return usage === undefined ? [] : [dim(spent), ""];
  const { phrase, goal, input = {}, untrusted = [] } = interpretation;
  const source = phrase === undefined ? "a model" : `the phrase "${phrase}"`;
  const warning = `Not in your words, and so untrusted: ${untrusted.join(", ")}. A run judges it as such.`;
  return [
    [goal === undefined ? "Planned" : `Understood as ${goal}`, dim(` by ${source} (${spent})`)],
    ...(Object.keys(input).length === 0 ? [] : [["  ", factsText(input, screen)]]),
    ...(untrusted.length === 0 ? [] : [yellow("! ", warning)]),
    "",
  ];
}
