import type { AgentTool, ToolUse } from "../calls/agent-tool.js";
import { RumoError } from "../model/diagnostic.js";
import { isRecord } from "../model/facts.js";
import { jsonText } from "../model/json.js";
import { readPlanMode } from "../plan-mode/deciding.js";
import { reminderOf } from "../plan-mode/reminder.js";

interface Answer {
  body: object;
  isError: boolean;
}

/** While a plan is under way, every answer carries its reminder. */
export async function answerOf(tool: AgentTool, input: unknown, use: ToolUse): Promise<Answer> {
  const answer = await outcomeOf(tool, input, use);
  // The call has been made, so its answer must arrive even if the plan cannot be read.
  const reminder = await readPlanMode(use.context, use.principal).then(reminderOf, () => undefined);
  return reminder === undefined ? answer : { ...answer, body: { ...answer.body, reminder } };
}

/** A refusal is an answer that the agent can act on. Any other error is thrown. */
async function outcomeOf(tool: AgentTool, input: unknown, use: ToolUse): Promise<Answer> {
  try {
    const body = await tool.call(input, { ...use, principal: { ...use.principal, agent: true } });
    return { body: asJson(body), isError: isRecord(body) && body.rumo === "BLOCKED" };
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    return { body: asJson({ error }), isError: true };
  }
}

function asJson(body: object): object {
  return JSON.parse(jsonText(body));
}
