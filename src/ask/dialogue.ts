import { jsonOfAnswer, type Message } from "../handlers/models/complete.js";
import type { Model } from "../handlers/models/configuration.js";
import type { Meter } from "../handlers/models/meter.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import type { PlanProblem } from "../model/validation.js";
import { readPlanText } from "../planner/validate/text.js";
import { briefing, JUDGE_INSTRUCTIONS } from "./prompts.js";

/** The first proposal, and two repairs. */
const MOST_PROPOSALS = 3;
const MOST_PROBLEMS_TOLD = 20;
const LONGEST_MODEL_TEXT = 500;

/** `forJudge` is absent where there is nothing to judge, as with a question. */
export type Verdict<Result> = { result: Result; forJudge?: object } | { problems: readonly PlanProblem[] };

export interface Dialogue<Result> {
  planner: Model;
  judge: Model | undefined;
  meter: Meter;
  instructions: string;
  briefing: string;
  /** The validator's verdict on one answer. The judge sees only what has passed it. */
  examine(answer: Record<string, unknown>): Verdict<Result>;
  /** As much of a problem as the planner may be told. */
  tell(problem: PlanProblem): object;
}

/** Asks for a proposal, and for repairs while it is rejected. Ends with a result, or the last problems. */
export async function converse<Result>(dialogue: Dialogue<Result>): Promise<Verdict<Result>> {
  const messages: Message[] = [{ role: "user", text: dialogue.briefing }];
  let problems: readonly PlanProblem[] = [];
  try {
    for (let round = 0; round < MOST_PROPOSALS; round++) {
      const answer = await dialogue.meter.call(dialogue.planner, { system: dialogue.instructions, messages });
      const verdict = await judged(dialogue, examined(dialogue, answer));
      if ("result" in verdict) return verdict;
      problems = verdict.problems;
      // Asking again after a denial would be asking for a way round it.
      if (problems.some(({ code }) => code === "POLICY_DENIED")) break;
      const rejected = problems.slice(0, MOST_PROBLEMS_TOLD).map(dialogue.tell);
      messages.push(
        { role: "assistant", text: answer.text.trim() || "(nothing)" },
        { role: "user", text: briefing({ rejected, next: "Answer again in full, with these mended." }) },
      );
    }
  } catch (error) {
    if (!(error instanceof RumoError) || error.code !== "LLM_LIMIT") throw error;
    return { problems: [...problems, { code: error.code, message: error.message }] };
  }
  return { problems };
}

function examined<Result>(dialogue: Dialogue<Result>, answer: { text: string; truncated: boolean }): Verdict<Result> {
  if (answer.truncated) {
    return rejection("TRUNCATED_JSON", "The model's answer was cut off by maxOutputTokens or maxTokens.");
  }
  let document: unknown;
  try {
    document = readPlanText(answer.text);
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return rejection(error.code, error.message);
  }
  return isRecord(document) ? dialogue.examine(document) : rejection("INVALID_JSON", "The answer is not an object.");
}

/** A judge can only reject: nothing of its answer is kept but a plain yes, or the reason for a no. */
async function judged<Result>({ judge, meter }: Dialogue<Result>, verdict: Verdict<Result>): Promise<Verdict<Result>> {
  if (judge === undefined || !("result" in verdict) || verdict.forJudge === undefined) return verdict;
  const messages: Message[] = [{ role: "user", text: briefing({ ...verdict.forJudge }) }];
  const { text, truncated } = await meter.call(judge, { system: JUDGE_INSTRUCTIONS, messages });
  const answer = truncated ? undefined : jsonOfAnswer(text);
  if (isRecord(answer) && answer.approve === true) return verdict;
  const reason = isRecord(answer) && typeof answer.reason === "string" ? oneLine(answer.reason) : "it did not say yes.";
  return rejection("JUDGE_REJECTED", `The judge rejected it: ${reason}`);
}

export function rejection(code: string, message: string): { problems: PlanProblem[] } {
  return { problems: [{ code, message }] };
}

/** A model's own words, fit to show to a person. */
export function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
    .trim()
    .slice(0, LONGEST_MODEL_TEXT);
}
