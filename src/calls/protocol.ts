import { DuplicateRun } from "../engines/local/recorder.js";
import { isLeftToAnother } from "../engines/wrong-catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { hasEnded, type Run } from "../model/run.js";
import type { CallFiling } from "../model/tool-call.js";
import type { Context, PlannedRun } from "../operations/context.js";
import { approve, reject, resume } from "../runs/acting.js";
import { noteExposure, sourcesIn } from "../runs/exposure.js";
import { show, showToRequester } from "../runs/reading.js";
import { startRun } from "../runs/starting.js";
import type { Call, Caller, Outcome, Reached } from "./call.js";
import { clearOfDoubts } from "./doubts.js";
import { ownOf } from "./own-run.js";
import { noteTold, Series } from "./series.js";

/**
 * The protocol of a governed call: it decides whether an agent's write is new or a repeat. It knows no framework.
 *
 * Providers reuse call ids and retries get fresh ones, so an id decides nothing. Writes are *alike* when tenant, user,
 * scope, tool and input are equal, and the tool acts on the same servers. The runs of alike writes form a *series*, at
 * places 1, 2, 3 and so on. A call either *joins* the latest run of its series and sends nothing, or starts the next. It
 * starts the next only when the latest has ended and one of these holds:
 *
 * - its conversation holds that run's result, or a notice of its ending;
 * - it names that run in `repeatOf`;
 * - it has no scope, and the ending was first delivered longer ago than `repeatWindowMs`;
 * - its tool is `repeatable`, and that run left no write in doubt.
 *
 * The series that differ only in their input form a *family*. An amended run keeps its place, and is also like the calls
 * of its family that ask for the input that it was given. Its ending must be told even if its tool is `repeatable`.
 *
 * A framework that pauses makes the very same call again when it is resumed. That is no repeat: by `storedAs` or `resumes`
 * it finds its own run, before any series is looked at.
 *
 * A run that wrote nothing is *struck* from its series once its caller has been told, and the next call takes its place.
 * A *lane* is all of one user's calls in one scope. A write in doubt blocks the calls of its tool in its lane.
 *
 * An adapter must give the same `tool`, `input` and `scope` for the same write, list in `conversation` only what the
 * model has really been given, abort `signal` if the outcome will not reach the model, and never pass off the run of a
 * repeat as fresh.
 *
 * Invariants:
 * 1. A place holds one run. The place is stored in the commit that creates the run, under a unique index, so of racing
 *    callers one starts it and the rest join.
 * 2. A place is taken only after the run before it has ended having written. So alike writes never overlap.
 * 3. Only the call that started a run, or was paused for it, is given its bare result. Every other is told that it is a repeat.
 * 4. All that decides is in the store or in the call. A crash between any two steps costs at most one more notice.
 */
export async function makeCall(context: Context, call: Call): Promise<Outcome> {
  call.signal?.throwIfAborted();
  const { store } = await context.storage.memory();
  const series = call.isRead ? undefined : await Series.of(context, call);
  const found = await findOrStart(context, call, series);
  if ("blockedBy" in found) return found;

  const { isRepeat, ordinal } = found;
  const confirm = (): Promise<Run> => confirmed(context, call, found.run);
  const asks = call.ask !== undefined && found.run.confirmation !== undefined;
  const run = asks ? await (call.askOnce?.(found.run.runId, confirm) ?? confirm()) : found.run;
  const exposed = noteExposure(context, call, sourcesIn(context, run, { isTrusted: call.isTrusted }));
  if (series === undefined) await exposed;
  else {
    const told = async (): Promise<void> => {
      if (!hasEnded(run.status) || call.signal?.aborted) return;
      await noteTold(store, run, ordinal && !isRepeat ? await series.receiptFor(run, ordinal) : undefined);
    };
    // The write is done, so its result must arrive. Without its note, the next alike call is only told once more.
    await Promise.all([exposed, told()].map((noted) => noted.catch((error: unknown) => context.report(error, run))));
  }
  return { ...found, run };
}

/**
 * For a caller that gives a call up, and starts nothing: the run that the call started or joined, once that has ended,
 * waits for a person or sleeps. A write that has been approved or sent is let end.
 */
export async function runOfCall(context: Context, call: Call | Caller): Promise<Reached | undefined> {
  const { store } = await context.storage.memory();
  const own = call.key === undefined ? undefined : await store.findByKey(call.principal.tenant, call.key);
  const mayHaveJoined = own === undefined && "tool" in call && !call.isRead;
  const latest = mayHaveJoined ? await (await Series.of(context, call)).latest() : undefined;
  const runId = own ?? (latest?.toldAt === undefined ? latest?.runId : undefined);
  if (runId === undefined) return undefined;
  const run = await showToRequester(context, runId, call.principal);
  const isUnderWay = run.status === "RUNNING" && run.wakeAt === undefined;
  return { run: isUnderWay ? await join(context, call, runId) : run, isRepeat: own === undefined };
}

async function findOrStart(context: Context, call: Call, series: Series | undefined): Promise<Outcome> {
  const { store } = await context.storage.memory();
  for (;;) {
    const { run: own, key } = await ownOf(store, call, series);
    if (own !== undefined)
      return { run: await join(context, call, own.runId), isRepeat: own.isRepeat, ordinal: own.ordinal };
    const place = await series?.placeOfCall();
    if (place?.joins !== undefined)
      return { run: await join(context, call, place.joins), isRepeat: true, ordinal: place.ordinal };

    const planned = await call.plan();
    const filing: CallFiling = { tool: call.toolId };
    if (series !== undefined && place !== undefined) {
      const amended = await series.amendedInto(planned);
      const alike = await series.amendedAlike(planned, amended);
      if (alike !== undefined) return { run: await join(context, call, alike), isRepeat: true };
      const [cleared, wasStopped] = await Promise.all([
        clearOfDoubts(context, call, planned),
        series.wasStopped(place, amended),
      ]);
      if ("blockedBy" in cleared) return cleared;
      filing.lane = cleared.lane;
      filing.place = { series: series.id, family: series.family, ordinal: place.ordinal };
      if (wasStopped) planned.run.wasStopped = true;
    }
    const run = await start(context, { ...call, key }, planned, filing);
    if (run !== undefined) return { run, isRepeat: false, ordinal: place?.ordinal };
  }
}

/** Nothing if another caller has taken the place first. */
async function start(context: Context, call: Call, planned: PlannedRun, filing: CallFiling): Promise<Run | undefined> {
  call.signal?.throwIfAborted();
  call.onRun?.(planned.run.runId);
  try {
    return await startRun(context, planned, { key: call.key }, { filing, conversation: call.chat, scope: call.scope });
  } catch (error) {
    if (error instanceof DuplicateRun) return undefined;
    throw error;
  }
}

/** Waits with a run that is under way, and carries it on if its process has died. */
async function join(context: Context, call: Caller & Pick<Call, "onRun">, runId: string): Promise<Run> {
  const run = await showToRequester(context, runId, call.principal);
  if (hasEnded(run.status)) return run;
  call.onRun?.(runId);
  if (run.status === "PAUSED")
    return (await context.engines.local()).carryOnIfUnpaused({ tenant: run.tenant, runId }, run, { until: "settled" });
  if (run.status === "RUNNING")
    return (await context.engine()).join({ tenant: run.tenant, runId }, run, { until: "settled" });
  if (run.confirmation === undefined || Date.parse(run.confirmation.expiresAt) >= Date.now()) return run;
  // Nobody could approve it as it is, so it asks again.
  return resume(context, runId, call.principal).catch((error: unknown) => {
    if (isLeftToAnother(error)) return show(context, runId, call.principal);
    throw error;
  });
}

/** Asks once for each approval that is needed. */
async function confirmed(context: Context, call: Call, waiting: Run): Promise<Run> {
  const { tenant, runId } = waiting;
  let run = waiting;
  while (run.confirmation !== undefined) {
    const { confirmation } = run;
    const decision = await call.ask?.({ ...run, confirmation });
    // It may have been answered elsewhere while the question was open.
    if (decision === undefined) return join(context, call, runId);
    try {
      const options = { tenant, ...decision.by, fingerprint: confirmation.fingerprint };
      run = await (decision.approves ? approve : reject)(context, runId, options);
    } catch (error) {
      if (!(error instanceof RumoError) || (error.kind !== "forbidden" && error.kind !== "conflict")) throw error;
      // It expired, or was answered elsewhere, while the person was reading.
      const cameLate = error.code === "STALE_CONFIRMATION" || error.code === "CONFIRMATION_EXPIRED";
      if (!cameLate) context.report(error, { tenant, runId });
      return join(context, call, runId);
    }
  }
  return run;
}
