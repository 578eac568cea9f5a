import type { RunEvent } from "../model/events.js";
import { hasEnded } from "../model/run.js";
import { chainBreaks } from "../store/chain.js";
import type { PruningOnRecord, Remains, UncheckedRun } from "../store/journal-reader.js";
import { type AuditProblem, statusAfter } from "./check-run.js";

/** A pruned run's last event must follow from its trail, and show an ending that is older than its pruning's cut-off. */
export function checkPruned(run: UncheckedRun, { trail, endedBefore }: Remains): AuditProblem[] {
  const { summary, events, head } = run;
  const breaks = chainBreaks(summary, events, head, trail.at(-1));
  if (breaks.length > 0) return breaks;
  const last = parsed(events.at(-1)?.body);
  const status = statusAfter(last === undefined ? [] : [last]);
  const wrongly = (reason: string): AuditProblem[] => [
    { code: "WRONGLY_PRUNED", message: `The run is marked as pruned, but ${reason}.` },
  ];
  if (last === undefined || !hasEnded(status)) return wrongly("it had not ended");
  if (endedBefore === undefined) return wrongly("no pruning of it is on record");
  if (!(last.at < endedBefore)) return wrongly("it ended after that pruning's cut-off");
  if (run.secret !== undefined || run.values.length > 0) return wrongly("it still has values");
  if (summary.status === status && summary.updatedAt === new Date(last.at).toJSON()) return [];
  return [{ code: "RUN_ALTERED", message: "The run's row disagrees with its last event on how or when it ended." }];
}

export function checkPruning({ tenant, at, endedBefore, runs, tombstones }: PruningOnRecord): AuditProblem[] {
  const messages = [
    ...(runs === tombstones ? [] : [`counts ${runs} runs, but ${tombstones} are marked as pruned by it`]),
    ...(endedBefore <= at + 1 ? [] : ["has a cut-off that is later than itself"]),
  ];
  const which = `The pruning of ${new Date(at).toJSON()}`;
  return messages.map((message) => ({ code: "PRUNING_ALTERED", message: `${which} ${message}.`, tenant }));
}

function parsed(body = ""): RunEvent | undefined {
  try {
    return JSON.parse(body) ?? undefined;
  } catch {
    return undefined;
  }
}
