import { randomUUID } from "node:crypto";
import { z } from "zod";
import { closeTurnOf, isOver, takeTurn } from "../calls/governing-keys.js";
import { callDigest } from "../calls/tool-registry.js";
import { sha256 } from "../model/digest.js";
import type { Principal } from "../model/principal.js";
import type { Run } from "../model/run.js";
import { canonicalText } from "../planner/validate/literals.js";
import { lookingBackOperations } from "../runs/reading.js";
import { runGoal } from "../runs/starting.js";
import { runPlan } from "../runs/validating.js";
import { runNotFound } from "../store/load-run.js";
import { goalOrPlan, workFields } from "./planning.js";
import { runForAgent } from "./run-view.js";
import { agentTool, type ToolContext } from "./tool.js";

/** In place of a tool's name, which never has a space. */
const RUN_REQUEST = "rumo run";
const JOINED =
  "An identical request started this run, so no other was started. Give a new key only if it is meant to happen a second time.";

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
  }),
  readOnly: false,
  async call(request, context) {
    const { input, objective, key } = request;
    const { workspace, principal, callId } = context;
    const work = goalOrPlan(request);
    // A server outlives edits to its catalog. One that no longer loads leaves the last in force.
    // A service watches the files itself.
    if (workspace.hooks.engine === undefined) await workspace.reload().catch(() => false);
    const start = (runKey: string): Promise<Run> => {
      const options = { input, objective, key: runKey, ...principal };
      return "goal" in work ? runGoal(workspace, work.goal, options) : runPlan(workspace, work.plan, options);
    };
    if (key !== undefined) return runForAgent(await start(keyFor(principal, key)), context);
    const ownKey = keyFor(principal, callId ? canonicalText([callId, request]) : randomUUID());
    return startOrJoin(context, ownKey, callDigest(principal, RUN_REQUEST, [work, input ?? {}]), start);
  },
});

/** Hashed with the user, so that an agent cannot take or probe the keys of other callers. */
function keyFor({ user }: Principal, given: string): string {
  return `agent:${sha256(JSON.stringify([user, given]))}`;
}

/** An agent that times out, or is told to wait, tends to ask again. That must not be a second run. */
async function startOrJoin(
  context: ToolContext,
  ownKey: string,
  digest: string,
  start: (key: string) => Promise<Run>,
): Promise<object> {
  const { workspace, principal, signal } = context;
  const { tenant } = principal;
  const { store } = await workspace.memory();
  const turn = await takeTurn(store, tenant, ownKey, digest);
  const earlierId = await store.findByKey(tenant, turn.key);
  const earlier = earlierId && (await lookingBackOperations(workspace).show(earlierId, { tenant }));
  let found: Run;
  try {
    // Starting under its key carries on a run whose process has died.
    found = earlier && earlier.status !== "RUNNING" ? earlier : await start(turn.key);
  } catch (error) {
    if ((await store.findByKey(tenant, turn.key)) === undefined) await turn.close();
    throw error;
  }
  if (isOver(found) && !signal?.aborted) await turn.close();
  else await turn.leaveOpen(found.runId);
  return { ...(await runForAgent(found, context)), ...(turn.isRetry && { note: JOINED }) };
}

export const inspect = agentTool({
  name: "inspect",
  description: "Shows where one of your runs stands. Without a runId, lists your latest runs.",
  input: z.strictObject({ runId: z.string().optional() }),
  readOnly: true,
  async call({ runId }, context) {
    const { tenant, user } = context.principal;
    const { runs, show } = lookingBackOperations(context.workspace);
    if (runId === undefined) return { runs: (await runs({ tenant, requester: user, limit: 20 })).runs };
    const found = await show(runId, { tenant });
    if (found.user !== user) throw runNotFound(runId);
    if (isOver(found)) await closeTurnOf((await context.workspace.memory()).store, tenant, runId);
    return runForAgent(found, context);
  },
});
