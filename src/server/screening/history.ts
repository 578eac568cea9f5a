import type { Metrics } from "../../audit/metrics.js";
import { Intake } from "../../learning/events/intake.js";
import type { ImprovementSuggestion } from "../../learning/suggestions/suggestion.js";
import { taskNotFound } from "../../learning/task-memory.js";
import type { TaskTrace } from "../../learning/tasks/trace.js";
import { TASK, withheld } from "../../runs/withholding/view-shapes.js";
import { secretsOfCatalogs } from "../../runs/withholding/withheld-views.js";
import { seesRun } from "../auth/own-runs.js";
import type { Call } from "../http/route.js";
import { showing } from "./screen.js";

/** What other people do to a user's run. */
const DECISION = /^(CONFIRMATION_(ACCEPTED|REJECTED)|CLARIFICATION_RESOLVED|USER_(CORRECTION|RETRY|CANCELLATION))$/;

/** An event that is derived from a run starts with its id. */
const RUN_OF_EVENT = /^[\da-f-]{36}(?=:)/;

export const metrics = showing<Metrics>(async (answer, call) => {
  const seen = await Promise.all(answer.findings.map(({ runId }) => seesRun(call, runId)));
  return { ...answer, findings: answer.findings.filter((_, index) => seen[index]) };
});

export const task = showing<TaskTrace>(async (answer, call) => {
  if (call.caller.agent && !(await isOwnTask(answer, call))) throw taskNotFound(call.id);
  const runIds = new Set(answer.trace.flatMap(({ eventId }) => RUN_OF_EVENT.exec(eventId) ?? []));
  return withheld(answer, TASK, await secretsOfCatalogs(call.service.context, call.caller.tenant, runIds));
});

/** Having begun it is not enough: anyone can send an earlier event under a task's id. */
async function isOwnTask({ task: { userId }, trace }: TaskTrace, { service, caller }: Call): Promise<boolean> {
  const { redactor } = await Intake.open({ store: service.store, tenant: caller.tenant });
  const own = redactor.identifier(caller.user);
  return userId === own && trace.every((event) => event.userId === own || DECISION.test(event.eventType));
}

/** Its examples name other users' tasks. */
function suggestionFor(found: ImprovementSuggestion, { caller }: Call): ImprovementSuggestion {
  return caller.agent ? { ...found, examples: [] } : found;
}

export const suggestion = showing(suggestionFor);

export const suggestions = showing<{ suggestions: ImprovementSuggestion[] }>((answer, call) => ({
  suggestions: answer.suggestions.map((found) => suggestionFor(found, call)),
}));
