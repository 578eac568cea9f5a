import { loadCatalog } from "../../catalog/load.js";
import { periodOf } from "../../learning/period.js";
import type { Context } from "../../operations/context.js";
import { tenantOf } from "../../operations/identity.js";
import { loadPolicy } from "../../policy/engine.js";
import type { World } from "../../runtime/session.js";
import type { Store } from "../../store/store.js";
import { existingStore } from "../auditing.js";
import { floodsIn } from "../decisions/floods.js";
import { streamDecisions } from "../decisions/stream.js";
import { askedAgain } from "./asked-again.js";
import { warmUpFrom } from "./figures.js";
import { OpenRuns } from "./open-runs.js";
import type { ReplayOptions } from "./operations.js";
import { Replayer } from "./replayer.js";
import type { ReplayReport } from "./report.js";
import { openScratch } from "./scratch.js";

const DEFAULT_LIMIT = 1000;

export async function replay(context: Context, options: ReplayOptions): Promise<ReplayReport> {
  const tenant = tenantOf(options);
  const { since, until } = periodOf(options);
  const tried = await worldOf(context, options);
  const store = await existingStore(context);
  const scratch = openScratch();
  try {
    const runs = new OpenRuns(store, tenant, tried, (context.catalogs.inForceIfAny ?? tried).catalog);
    const replayer = new Replayer(runs, scratch, options.limit ?? DEFAULT_LIMIT);
    // When a write was first asked for matters only to totals.
    if (tried.catalog.totals.size > 0) {
      const isInPeriod = (at: number): boolean => at >= (since ?? at) && at < (until ?? Infinity);
      for await (const { row, run } of askedAgain(store, { tenant, since }))
        await replayer.expect(row, run.runId, isInPeriod);
    }
    const filter = { tenant, since: since === undefined ? undefined : warmUpFrom(tried.catalog, since), until };
    for await (const batch of streamDecisions(store, filter, { order: "oldest" })) {
      for (const { row, run } of batch) await replayer.take(row, run.runId, row.at < (since ?? row.at));
    }
    const later = until === undefined ? 0 : await foldedSince(store, tenant, until);
    return await replayer.finish(Math.max(0, (await foldedSince(store, tenant, since)) - later));
  } finally {
    scratch.close();
  }
}

/** The denials of floods that are counted, and are in no decision yet. */
async function foldedSince(store: Store, tenant: string, since: number | undefined): Promise<number> {
  return (await floodsIn(store, { tenant, since })).reduce((sum, { folded }) => sum + folded, 0);
}

async function worldOf({ catalogs }: Context, { catalog: source }: ReplayOptions): Promise<World> {
  if (source === undefined) return catalogs.inForce;
  const catalog = await loadCatalog(source);
  return { catalog, policy: await loadPolicy(catalog.policies) };
}
