import { keyedDigest } from "../model/digest.js";
import { isRecord } from "../model/facts.js";
import { writesOf } from "../model/plan.js";
import { hasEnded, type Run, type RunStep } from "../model/run.js";
import type { Correction } from "../model/tool-call.js";
import type { Context, PlannedRun } from "../operations/context.js";
import { recordBlockedCall } from "../runs/denials/of-blocked.js";
import type { OpenCall } from "../store/call-index.js";
import { isOfTool } from "../store/call-index.js";
import { showRun } from "../store/load-run.js";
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
  planned: PlannedRun,
): Promise<{ blockedBy: string } | { lane: string }> {
  const { tenant, user } = call.principal;
  const { store } = await context.storage.memory();
  const lane = keyedDigest(await store.tenantSecret(tenant), JSON.stringify([user, call.scope ?? null]));
  const written = writesOf(planned.run.plan);
  const corrects: Correction[] = [];
  const openCalls = async (): Promise<OpenCall[]> =>
    (await store.calls.openIn(tenant, user, lane)).filter((open) => isOfTool(open, call.toolId));
  for (const open of written.size === 0 ? [] : await openCalls()) {
    // Calls in parallel do not wait for each other.
    if (open.driver?.isCertain) continue;
    const hasLiveDriver = async (): Promise<boolean> =>
      isAlive(
        (await openCalls()).find(({ runId }) => runId === open.runId),
        open,
      );
    const run = await onceSent(context, await showRun(store, { tenant, runId: open.runId }), written, hasLiveDriver);
    if (run === undefined) continue;
    const doubts = stepsInDoubt(run);
    const inTheWay = doubts.find(({ capabilityId }) => written.has(capabilityId));
    if (inTheWay === undefined) continue;
    const { runId, reviewsFingerprint: fingerprint, reviews = [] } = run;
    if (fingerprint === undefined || reviews.length !== doubts.length || !doubts.every(wasAnswered)) {
      await recordBlockedCall(context, planned, { runId, capabilityId: inTheWay.capabilityId }, call.scope);
      return { blockedBy: runId };
    }
    corrects.push({ runId, fingerprint, error: doubts.map(({ error }) => error?.message).join(" ") });
  }
  if (corrects.length > 0) planned.run.corrects = corrects;
  return { lane };
}

/** Whether the tool itself reported the error, as its result. */
export function wasAnswered({ error }: RunStep): boolean {
  return isRecord(error?.details) && error.details.isError === true;
}

/** A write that another machine seems to be sending may be from before a crash. A renewed lease shows that it is not. */
function isAlive(now: OpenCall | undefined, { driver: before }: OpenCall): boolean {
  const driver = now?.driver;
  return (
    driver !== undefined &&
    (driver.isCertain || driver.epoch !== before?.epoch || driver.leaseUntil !== before.leaseUntil)
  );
}

/**
 * The run once the writes that it is sending have an outcome, or nothing once their process has shown that it is alive.
 * If that has died, taking the run over puts them in doubt.
 */
async function onceSent(
  context: Context,
  run: Run,
  written: ReadonlySet<string>,
  hasLiveDriver: () => Promise<boolean>,
): Promise<Run | undefined> {
  const isSending = ({ status, capabilityId }: RunStep): boolean => status === "RUNNING" && written.has(capabilityId);
  if (!run.steps.some(isSending)) return run;
  const key = { tenant: run.tenant, runId: run.runId };
  const [{ store }, engine, watcher] = await Promise.all([
    context.storage.memory(),
    context.engine(),
    context.engines.watcher(),
  ]);
  let isLive = false;
  const latest = await watcher.until(key, LONGEST_WAIT_MS, async () => {
    // In this order, so that a live driver has already stored what it found.
    isLive = await hasLiveDriver();
    const now = await showRun(store, key);
    if (isLive || now.status !== "RUNNING" || !now.steps.some(isSending)) return now;
    await engine.join(key, now, { until: "stored" });
    return undefined;
  });
  // Nobody could take it over, so nothing more will be known of them.
  const asInDoubt = (step: RunStep): RunStep => (isSending(step) ? { ...step, status: "IN_DOUBT" } : step);
  return isLive ? undefined : { ...latest, steps: latest.steps.map(asInDoubt) };
}

function stepsInDoubt({ status, steps, writes }: Run): RunStep[] {
  const inDoubt = new Set(writes.filter(({ outcome }) => outcome === "inDoubt").map(({ stepId }) => stepId));
  return hasEnded(status) ? [] : steps.filter((step) => step.status === "IN_DOUBT" || inDoubt.has(step.id));
}
