import { RumoError } from "../../model/diagnostic.js";
import type { DecisionRow } from "../../store/decision-rows.js";
import type { Store } from "../../store/store.js";
import { indexEarlierRuns } from "./backfill.js";
import { type DecisionFilter, type Place, type Stretch, selectRows } from "./index-query.js";
import { type Reading, type RecordedDecision, readRecorded } from "./recorded.js";

const BATCH = 250;

/**
 * Every decision that matches, a batch at a time, so that memory does not grow with their number. Each comes with its
 * run's `created`, and `run.value(ref)` gives the values that its `grounds` name, unless `run.erased`. `readValues` and
 * `readEvents` fetch more of a batch's runs. Nothing is masked.
 * @example for await (const batch of streamDecisions(store, { tenant, since }, { order: "oldest", wholeEvents: true }))
 */
export async function* streamDecisions(
  store: Store,
  filter: DecisionFilter,
  { order, wholeEvents }: Pick<Stretch, "order"> & Pick<Reading, "wholeEvents">,
): AsyncGenerator<RecordedDecision[]> {
  await indexEarlierRuns(store, filter.tenant);
  let after: Place | undefined;
  let earlier: Reading["earlier"];
  do {
    const rows = await selectRows(store.tables, filter, { order, after, limit: BATCH });
    const batch = await readBatch(store, filter.tenant, rows, { wholeEvents, earlier });
    if (batch.length > 0) yield batch;
    earlier = new Map(batch.map(({ run }) => [run.id, run]));
    after = rows[BATCH - 1];
    // SQLite answers at once, so a long scan would otherwise starve the event loop.
    await new Promise(setImmediate);
  } while (after !== undefined);
}

/** A run that is pruned between two queries looks damaged. At a second look it is gone. */
export function readBatch(
  { tables }: Store,
  tenant: string,
  rows: readonly DecisionRow[],
  reading?: Reading,
): Promise<RecordedDecision[]> {
  return readRecorded(tables, tenant, rows, reading).catch((error: unknown) => {
    if (!(error instanceof RumoError && error.code === "JOURNAL_CORRUPT")) throw error;
    return readRecorded(tables, tenant, rows, reading);
  });
}
