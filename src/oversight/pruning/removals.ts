import { checkDecisions } from "../../audit/check-decisions.js";
import { checkRun } from "../../audit/check-run.js";
import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent } from "../../model/events.js";
import { groupBy } from "../../model/multimap.js";
import type { Run } from "../../model/run.js";
import { planRefsIn } from "../../runtime/documents.js";
import { replay } from "../../runtime/state/apply.js";
import { correctionsOf } from "../../runtime/view/confirmation.js";
import { viewRun } from "../../runtime/view/run.js";
import { ValueReader } from "../../runtime/view/values.js";
import { loadPlans, loadRun } from "../../store/load-run.js";
import { requesterDigest } from "../../store/pruned-run.js";
import type { Candidate, Ending, Removal } from "../../store/pruning.js";
import type { Store } from "../../store/store.js";

/** The runs that an unfinished one corrects. Its approval looks at how they ended. */
export async function neededRuns(store: Store, tenant: string): Promise<Set<string>> {
  const needed = new Set<string>();
  for (const runId of await store.pruner.openCalls(tenant)) {
    const open = await loadRun(store, { tenant, runId }).catch(unlessDamagedOrGone);
    for (const earlier of (open && correctionsOf(open.state, new ValueReader(open.vault))) ?? []) {
      needed.add(earlier.runId);
    }
  }
  return needed;
}

/** What is to be left of each run that passes the audit. */
export async function removalsOf(store: Store, tenant: string, runs: readonly Candidate[]): Promise<Removal[]> {
  const whole = runs.filter((run) => checkRun(run).problems.length === 0);
  const misindexed = new Set((await checkDecisions(store.tables, whole)).map(({ runId }) => runId));
  const sound = whole
    .filter(({ summary }) => !misindexed.has(summary.runId))
    .map((run) => ({ run, events: run.events.map(({ body }): RunEvent => JSON.parse(body)) }));
  const secret = await store.tenantSecret(tenant);
  const removals: Removal[] = [];
  for (const [refs, alike] of groupBy(sound, ({ events }) => [planRefsIn(events).join(" ")])) {
    const wanted = refs.match(/\S+/g) ?? [];
    const plans = await loadPlans(store, tenant, wanted).catch(unlessDamagedOrGone);
    if (plans?.size !== wanted.length) continue;
    for (const { run, events } of alike) {
      const ending = endingOf(viewRun(replay(run.summary.runId, events, plans), undefined));
      removals.push({ run, ending, requesterDigest: requesterDigest(secret, run.summary.user) });
    }
  }
  return removals.sort((a, b) => a.run.id - b.run.id);
}

function endingOf({ tool, writes, error, amendments }: Run): Ending {
  const kinds = groupBy(writes, ({ capabilityId, outcome }) => [`${outcome} ${capabilityId}`]);
  const oneOfEach = [...kinds.values()].flatMap((alike) => alike.slice(0, 1));
  return { tool, writes: oneOfEach, errorCode: error?.code, ...(amendments && { wasAmended: true }) };
}

function unlessDamagedOrGone(error: unknown): undefined {
  if (error instanceof RumoError && ["JOURNAL_CORRUPT", "RUN_NOT_FOUND"].includes(error.code)) return undefined;
  throw error;
}
