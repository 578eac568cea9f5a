import { z } from "zod";
import { agentTool, type ToolUse } from "../calls/agent-tool.js";
import { clearOfDoubts } from "../calls/doubts.js";
import { blockedNotice } from "../calls/notice.js";
import { makeCall } from "../calls/protocol.js";
import { noteTold } from "../calls/series.js";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import type { Objective } from "../model/goal.js";
import { hasEnded, type Run } from "../model/run.js";
import { name } from "../operations/fields.js";
import { noteExposure, sourcesIn } from "../runs/exposure.js";
import { listRuns, loadNamedRun, showToRequester } from "../runs/reading.js";
import { launchRun, runGoal } from "../runs/starting.js";
import { runNotFound } from "../store/load-run.js";
import { workFields } from "./planning.js";
import { runForAgent } from "./run-view.js";
import { goalOrPlan, RUN_REQUEST, type Work } from "./work.js";

const JOINED = "An identical request started this run, so no other was started.";
const TO_REPEAT = "If it is meant to happen a second time, call rumo_repeat with this runId.";

/** What `run` was asked, which is kept with the run for `rumo_repeat`. */
interface Request {
  work: Work;
  input?: Record<string, unknown> | undefined;
  objective?: Objective | undefined;
  scope?: string | undefined;
}

export const run = agentTool({
  name: "run",
  description:
    "Runs a goal, or a plan of your own, until it ends or waits for a person. Writes change real systems. You can never approve: if the answer has a handoff, give it to the user.",
  input: z.strictObject({
    ...workFields,
    key: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe("Usually left out. The same key returns the same run, and a new key always starts another."),
    repeatOf: name.optional().describe("An ended run of this same request, if it is meant to happen again."),
  }),
  readOnly: false,
  async call(given, use) {
    const { input, objective, key, repeatOf } = given;
    const request = { work: goalOrPlan(given), input, objective, scope: use.scope };
    if (key === undefined) return runOnce(use, request, repeatOf);
    if (repeatOf === undefined) return runUnderKey(use, request, key);
    throw new RumoError("invalid", "INVALID_OPTION", 'Give "key" or "repeatOf", and not both.');
  },
});

export const repeat = agentTool({
  name: "rumo_repeat",
  description:
    "Does again what one of your ended runs did, writes included. Use it only when it is meant to happen a second time. Naming the same run again returns that second run.",
  input: z.strictObject({ runId: name }),
  readOnly: false,
  async call({ runId }, use) {
    if ((await showToRequester(use.context, runId, use.principal)).pruned) {
      const message = `Run ${runId} has been pruned, so what it was asked is not on record. Call run with the same request, and this run as repeatOf.`;
      throw new RumoError("conflict", "NOT_REPEATABLE", message);
    }
    const { state, vault } = await loadNamedRun(use.context, runId, use.principal);
    if (state.principal.user !== use.principal.user) throw runNotFound(runId);
    if (state.landmarks.some(({ event }) => event.type === "INPUT_CORRECTED")) {
      const message = `The user corrected the input of run ${runId}, so what it was asked is not what it did. Call run with the input that is meant.`;
      throw new RumoError("conflict", "NOT_REPEATABLE", message);
    }
    if (state.amendments.length > 0) {
      const message = `An approver changed the input of run ${runId}, so what it was asked is not what it did. Call run with the input that is meant, and this run as repeatOf.`;
      throw new RumoError("conflict", "NOT_REPEATABLE", message);
    }
    const request = state.created.request && vault?.get(state.created.request);
    if (request) return runOnce(use, request as Request, runId);
    const message = `What run ${runId} was asked is not on record. Call run with the same request, and a new key.`;
    throw new RumoError("conflict", "NOT_REPEATABLE", message);
  },
});

export const inspect = agentTool({
  name: "inspect",
  description: "Shows where one of your runs stands. Without a runId, lists your latest runs.",
  input: z.strictObject({ runId: name.optional() }),
  readOnly: true,
  async call({ runId }, use) {
    const { context, principal, signal } = use;
    const { tenant, user } = principal;
    if (runId === undefined) return { runs: (await listRuns(context, { tenant, requester: user, limit: 20 })).runs };
    const found = await showToRequester(context, runId, principal);
    if (found.user !== user) throw runNotFound(runId);
    if (hasEnded(found.status) && !signal?.aborted) await noteTold((await context.storage.memory()).store, found);
    return handOver(found, use);
  },
});

/** A server outlives edits to its catalog. One that no longer loads leaves the last in force. */
async function noticeEdits({ context }: ToolUse): Promise<void> {
  if (!context.watchesCatalog) await context.catalogs.reload().catch(() => false);
}

async function runOnce(use: ToolUse, request: Request, repeatOf: string | undefined): Promise<object> {
  const { context, principal, conversation, signal } = use;
  const { work, input, objective, scope } = request;
  const { callOfWork } = await import("./call-of-work.js");
  await noticeEdits(use);
  const call = callOfWork(context, work, { input, objective, scope, ...principal });
  const outcome = await makeCall(context, {
    ...call,
    ...{ principal, scope, conversation, signal, repeatOf },
    former: { tool: RUN_REQUEST, input: [work, input ?? {}] },
    async plan() {
      const planned = await call.plan();
      planned.run.request = request;
      return planned;
    },
  });
  if ("blockedBy" in outcome) return blocked(outcome.blockedBy);
  const note = hasEnded(outcome.run.status) ? `${JOINED} ${TO_REPEAT}` : JOINED;
  return { ...(await runForAgent(outcome.run, use)), ...(outcome.isRepeat && { note }) };
}

/** The key alone says what is a repeat. But a model chooses it, so a new one is no way past a write in doubt. */
async function runUnderKey(use: ToolUse, { work, input, objective, scope }: Request, given: string): Promise<object> {
  const { context, principal } = use;
  await noticeEdits(use);
  // Hashed with the user, so that an agent cannot take or probe the keys of other callers.
  const options = { input, objective, key: `agent:${sha256(JSON.stringify([principal.user, given]))}`, ...principal };
  const isUsed = (await (await context.storage.memory()).store.findByKey(principal.tenant, options.key)) !== undefined;
  if (isUsed) {
    const { runPlan } = await import("../runs/validating.js");
    return handOver(
      await ("goal" in work ? runGoal(context, work.goal, options) : runPlan(context, work.plan, options)),
      use,
    );
  }
  const { callOfWork } = await import("./call-of-work.js");
  const planned = await callOfWork(context, work, { ...options, scope }).plan();
  const cleared = await clearOfDoubts(context, { principal, scope }, planned);
  if ("blockedBy" in cleared) return blocked(cleared.blockedBy);
  return handOver(await launchRun(context, planned, options, { filing: cleared, scope }), use);
}

/** For a run that reaches the agent other than as a call's answer. */
async function handOver(found: Run, use: ToolUse): Promise<object> {
  await noteExposure(use.context, use, sourcesIn(use.context, found, { isShown: true }));
  return runForAgent(found, use);
}

function blocked(runId: string): object {
  const notice = blockedNotice(runId);
  return { ...notice, error: new RumoError("conflict", notice.rumo, notice.message) };
}
