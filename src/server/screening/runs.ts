import { randomUUID } from "node:crypto";
import type { JournalEvent } from "../../model/events.js";
import type { Run } from "../../model/run.js";
import { noteExposure, sourcesIn } from "../../runs/exposure.js";
import type { SimulateOptions } from "../../runs/options.js";
import { loadNamedRun } from "../../runs/reading.js";
import { simulateGoal } from "../../runs/simulating.js";
import { EXPLANATION, type Shape, TIMELINE, withheld } from "../../runs/withholding/view-shapes.js";
import { secretsOf, viewWithheldSimulation, withheldRun } from "../../runs/withholding/withheld-views.js";
import { MASKED } from "../../runtime/view/values.js";
import { showState } from "../../store/show-state.js";
import { requireSight, seesRun } from "../auth/own-runs.js";
import { shownTo } from "../choices.js";
import { forbidden } from "../http/errors.js";
import type { Call } from "../http/route.js";
import { type Screen, showing } from "./screen.js";

const VALUE_DIGEST = /^[\da-f]{32}$/;
const NAMING_FIELD = /^fingerprint$|Id$/;

export const run = showing<Run>(async (answer, call) => {
  // Only its own requester is ever answered with a pruned run.
  if (!answer.pruned) await requireSight(call, answer.runId);
  await noteShown(call, answer).catch((error: unknown) => {
    // The answer about a write must arrive.
    if (answer.writes.length === 0) throw error;
    call.service.context.report(error, answer);
  });
  return shownTo(call.service, call.caller, (await withheldRun(call.service.context, answer)).run);
});

/** For an answer about the run that the route names. */
function aboutRun(shape: Shape): Screen {
  return showing<object>(async (answer, call) => {
    const { context } = call.service;
    const loaded = await loadNamedRun(context, call.id, call.caller);
    await noteShown(call, await showState(loaded.state, loaded.vault));
    return withheld(answer, shape, await secretsOf(context, loaded));
  });
}

export const explanation = aboutRun(EXPLANATION);
export const timeline = aboutRun(TIMELINE);

async function noteShown({ service: { context }, caller }: Call, shown: Run): Promise<void> {
  if (caller.agent) await noteExposure(context, { principal: caller }, sourcesIn(context, shown, { isShown: true }));
}

export const simulation: Screen = ({ service, caller, body }) => {
  const request = body as SimulateOptions & { goal: string };
  return simulateGoal(service.context, request.goal, { ...request, ...caller }, viewWithheldSimulation);
};

export const runList: Screen = async (call, handle) => {
  const { agent, user } = call.caller;
  const query = call.query as { requester?: string; cursor?: string; search?: string };
  if (!agent) return handle({ ...call, query: { ...query, strict: true } });
  // An input may repeat outside text that another conversation read, and a list would hand that on unnoticed.
  if (query.search !== undefined)
    throw forbidden("An agent is not shown the inputs of runs, so it cannot search them.");
  if ((query.requester ?? user) !== user) return { runs: [] };
  // A cursor is a run's id, and another user's must fail as an unknown one does.
  const cursor = query.cursor === undefined || (await seesRun(call, query.cursor)) ? query.cursor : randomUUID();
  return handle({ ...call, query: { ...query, requester: user, cursor, inputs: false } });
};

/** Events hold digests in place of values. But equal values of a run have equal digests, which would confirm a guess. */
export const events: Screen = (call, handle) => {
  const mask = (field: string, value: unknown): unknown =>
    typeof value === "string" && VALUE_DIGEST.test(value) && !NAMING_FIELD.test(field) ? MASKED : value;
  return handle({ ...call, viewEvent: (event: JournalEvent) => JSON.parse(JSON.stringify(event), mask) });
};
