import { isWrite } from "../model/capability.js";
import { keyedDigest } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import type { Plan } from "../model/plan.js";
import { hasEnded, type Run, type RunStep } from "../model/run.js";
import type { Correction } from "../model/tool-call.js";
import type { Context } from "../operations/context.js";
import type { NewRun } from "../runtime/machine.js";
import { viewRun } from "../runtime/view/run.js";
import type { OpenCall } from "../store/call-index.js";
import { isOfTool } from "../store/call-index.js";
import { loadRun, showRun } from "../store/load-run.js";
import type { Call } from "./call.js";

/** Longer than a lease, after which a process that has died no longer passes for one at work. */
const LONGEST_WAIT_MS = 60_000;

type Writer = Pick<Call, "principal" | "scope" | "toolId">;

/**
 * A model that meets a doubt may try again in other words, which no digest can recognise. So a write in doubt stands in
 * the way of every call of its lane that would write with the same tool or capability. If the tool itself
 * reported the error, the new run goes ahead as a correction of it, which a person must confirm.
 */
export async function clearOfDoubts(
  context: Context,
  call: Writer,
  planned: NewRun,
): Promise<{ blockedBy: string } | { lane: string }> {
  const { tenant, user } = call.principal;
  const { store } = await context.storage.memory();
  const lane = keyedDigest(await store.tenantSecret(tenant), JSON.stringify([user, call.scope ?? null]));
  const written = new Set(writesOf(planned.plan));
  const corrects: Correction[] = [];
  for (const open of written.size === 0 ? [] : await store.calls.openIn(tenant, user, lane)) {
    if (!mayStandInTheWay(open, call)) continue;
    const stored = await showRun(store, { tenant, runId: open.runId });
    const run = await onceSent(context, stored, written);
    const doubts = stepsInDoubt(run);
    if (!doubts.some(({ capabilityId }) => written.has(capabilityId))) continue;
    const { runId, reviewsFingerprint: fingerprint, reviews = [] } = run;
    if (fingerprint === undefined || reviews.length !== doubts.length || !doubts.every(wasAnswered))
      return { blockedBy: runId };
    corrects.push({ runId, fingerprint, error: doubts.map(({ error }) => error?.message).join(" ") });
  }
  if (corrects.length > 0) planned.corrects = corrects;
  return { lane };
}

/** Whether the tool itself reported the error, as its result. */
export function wasAnswered({ error }: RunStep): boolean {
  return isRecord(error?.details) && error.details.isError === true;
}

function writesOf({ steps, each }: Plan): string[] {
  const parts = [each?.item, each?.otherwise].flatMap((part) => (part === undefined ? [] : writesOf(part)));
  return [...steps.filter(isWrite).map(({ capabilityId }) => capabilityId), ...parts];
}

/**
 * Calls in parallel do not wait for each other. But one conversation is in one process at a time, so a write of it that
 * another process is sending may be from before a crash which the store cannot see yet.
 */
function mayStandInTheWay(open: OpenCall, { toolId, scope }: Writer): boolean {
  return isOfTool(open, toolId) && (open.driver === undefined || (open.driver === "other" && scope !== undefined));
}

/** The run once the writes that it is sending have an outcome. If its process has died, taking it over gives them one. */
async function onceSent(context: Context, run: Run, written: ReadonlySet<string>): Promise<Run> {
  const isSending = ({ status, capabilityId }: RunStep): boolean => status === "RUNNING" && written.has(capabilityId);
  const sending = new Set(run.steps.filter(isSending).map(({ id }) => id));
  if (sending.size === 0) return run;
  const key = { tenant: run.tenant, runId: run.runId };
  const [{ store }, engine, watcher] = await Promise.all([
    context.storage.memory(),
    context.engine(),
    context.engines.watcher(),
  ]);
  let isOwned = false;
  const latest = await watcher.until(key, LONGEST_WAIT_MS, async () => {
    const { stored, state, vault } = await loadRun(store, key);
    const now = viewRun(state, vault);
    isOwned = stored.owned;
    if (now.status !== "RUNNING" || !now.steps.some((step) => sending.has(step.id) && isSending(step))) return now;
    if (!isOwned) await engine.join(key, now, { until: "stored" });
    return undefined;
  });
  // Nobody could take it over, so nothing more will be known of them.
  const asInDoubt = (step: RunStep): RunStep =>
    sending.has(step.id) && isSending(step) ? { ...step, status: "IN_DOUBT" } : step;
  return isOwned ? latest : { ...latest, steps: latest.steps.map(asInDoubt) };
}

function stepsInDoubt({ status, steps, writes }: Run): RunStep[] {
  const inDoubt = new Set(writes.filter(({ outcome }) => outcome === "inDoubt").map(({ stepId }) => stepId));
  return hasEnded(status) ? [] : steps.filter((step) => step.status === "IN_DOUBT" || inDoubt.has(step.id));
}
