import { periodOf } from "../../learning/period.js";
import type { Decision, DecisionPage } from "../../model/decision.js";
import { RumoError } from "../../model/diagnostic.js";
import type { Context } from "../../operations/context.js";
import { tenantOf } from "../../operations/identity.js";
import { withoutAbsent } from "../../runtime/view/values.js";
import { DEFAULT_PAGE } from "../../store/operations/runs.js";
import type { Store } from "../../store/store.js";
import { indexEarlierRuns } from "./backfill.js";
import { floodsIn } from "./floods.js";
import { type DecisionFilter, type Place, selectRows } from "./index-query.js";
import type { DecisionFilterOptions, DecisionsOptions } from "./options.js";
import type { RecordedDecision } from "./recorded.js";
import { readBatch, streamDecisions } from "./stream.js";
import { type Audience, viewDecisions } from "./view.js";

/** No request from outside can choose it. */
type Screened = Partial<Pick<Audience, "strict">>;

const CURSOR = /^(-?\d{1,16}(?:\.\d{1,20})?)_(\d{1,15})_(\d{1,15})_(.+)$/s;

export async function listDecisions(context: Context, options: DecisionsOptions & Screened): Promise<DecisionPage> {
  const { limit = DEFAULT_PAGE, cursor } = options;
  const filter = filterOf(options);
  const store = (await context.storage.memoryIfAny())?.store;
  if (store === undefined) return { decisions: [] };
  await indexEarlierRuns(store, filter.tenant);

  const after = cursor === undefined ? undefined : await placeOf(store, filter, cursor);
  const [rows, floods] = await Promise.all([
    selectRows(store.tables, filter, { order: "newest", after, limit: limit + 1 }),
    cursor === undefined ? floodsIn(store, filter) : [],
  ]);
  const page = await readBatch(store, filter.tenant, rows.slice(0, limit));
  const last = rows.length > limit ? page.at(-1) : undefined;
  return withoutAbsent({
    decisions: await viewDecisions(store, page, audienceOf(context, options)),
    next: last && cursorOf(last),
    floods: floods.length > 0 ? floods : undefined,
  });
}

/** All that match, newest first, a batch at a time. */
export async function* everyDecision(
  context: Context,
  options: DecisionFilterOptions & Screened,
): AsyncGenerator<Decision[]> {
  const filter = filterOf(options);
  const store = (await context.storage.memoryIfAny())?.store;
  if (store === undefined) return;
  for await (const batch of streamDecisions(store, filter, { order: "newest" })) {
    yield await viewDecisions(store, batch, audienceOf(context, options));
  }
}

function filterOf(options: DecisionFilterOptions): DecisionFilter {
  const { requester, approver, capability, decision } = options;
  return { tenant: tenantOf(options), ...periodOf(options), requester, approver, capability, decision };
}

function audienceOf({ catalogs }: Context, { strict = false }: Screened): Audience {
  return { catalog: catalogs.inForceIfAny?.catalog, strict };
}

/** It names the run by its id, since its number would tell one tenant how busy the others are. */
function cursorOf({ row, run }: RecordedDecision): string {
  return [row.at, row.position, row.slot, run.runId].join("_");
}

async function placeOf({ tables }: Store, { tenant, requester }: DecisionFilter, cursor: string): Promise<Place> {
  const [, at, position, slot, runId] = CURSOR.exec(cursor) ?? [];
  if (runId === undefined) throw new RumoError("invalid", "INVALID_CURSOR", "The cursor is not from an earlier page.");
  const sql = "SELECT id, requester FROM runs WHERE run_id = ? AND tenant = ?";
  const [run] = await tables.select<{ id: number; requester: string }>(sql, [runId, tenant]);
  // If its run has been pruned, the page begins with that millisecond: better one decision twice than one missed.
  const isKnown = run !== undefined && run.requester === (requester ?? run.requester);
  return {
    at: Number(at),
    run: isKnown ? run.id : Number.MAX_SAFE_INTEGER,
    position: Number(position),
    slot: Number(slot),
  };
}
