import { hasEnded, type Run } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { loadRun } from "../store/load-run.js";
import { showState } from "../store/show-state.js";
import type { WaitOptions } from "./options.js";
import { locate } from "./reading.js";

export async function wait(context: Context, runId: string, options: WaitOptions): Promise<Run> {
  const [store, key] = await locate(context, runId, options);
  const watcher = await context.engines.watcher();
  let position: number | undefined;
  let atFirst: string | undefined;
  return watcher.until(key, options.timeoutMs ?? Number.POSITIVE_INFINITY, async () => {
    if (position !== undefined && (await store.pageOfEvents(key, position)).length === 0) return undefined;
    const { stored, state, vault } = await loadRun(store, key);
    position = stored.head.position;
    if (atFirst !== undefined && state.status === "RUNNING") return undefined;
    const run = await showState(state, vault);
    const awaited = whatItAwaits(run);
    atFirst ??= awaited;
    return hasEnded(run.status) || (run.status !== "RUNNING" && awaited !== atFirst) ? run : undefined;
  });
}

function whatItAwaits({ status, confirmation, questions = [], reviewsFingerprint }: Run): string {
  return JSON.stringify([status, confirmation?.fingerprint, questions.map(({ stepId }) => stepId), reviewsFingerprint]);
}
