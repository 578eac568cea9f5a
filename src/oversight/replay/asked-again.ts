import type { Store } from "../../store/store.js";
import { indexEarlierRuns } from "../decisions/backfill.js";
import { type DecisionFilter, type Place, selectRows } from "../decisions/index-query.js";
import type { RecordedDecision } from "../decisions/recorded.js";
import { readBatch } from "../decisions/stream.js";

const BATCH = 1000;

/** One decision for each confirmation that was not its run's first. */
export async function* askedAgain(store: Store, filter: DecisionFilter): AsyncGenerator<RecordedDecision> {
  await indexEarlierRuns(store, filter.tenant);
  for (const decision of ["WAITING", "APPROVED", "REJECTED"] as const) {
    let after: Place | undefined;
    do {
      const rows = await selectRows(store.tables, { ...filter, decision }, { order: "oldest", after, limit: BATCH });
      const again = rows.filter(({ gate, run }, index) => {
        const previous = rows[index - 1];
        return gate > 1 && (previous?.run !== run || previous.gate !== gate);
      });
      if (again.length > 0) yield* await readBatch(store, filter.tenant, again);
      after = rows[BATCH - 1];
    } while (after !== undefined);
  }
}
