import { loadCatalog } from "../../catalog/load.js";
import { periodOf } from "../../learning/period.js";
import type { Context } from "../../operations/context.js";
import { tenantOf } from "../../operations/identity.js";
import { loadPolicy } from "../../policy/engine.js";
import type { World } from "../../runtime/session.js";
import { existingStore } from "../auditing.js";
import { streamDecisions } from "../decisions/stream.js";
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
    const replayer = new Replayer(new OpenRuns(store, tenant, tried), scratch, options.limit ?? DEFAULT_LIMIT);
    const filter = { tenant, since: since === undefined ? undefined : warmUpFrom(tried.catalog, since), until };
    for await (const batch of streamDecisions(store, filter, { order: "oldest" })) {
      for (const { row, run } of batch) await replayer.take(row, run.runId, row.at < (since ?? row.at));
    }
    return await replayer.finish();
  } finally {
    scratch.close();
  }
}

async function worldOf({ catalogs }: Context, { catalog: source }: ReplayOptions): Promise<World> {
  if (source === undefined) return catalogs.inForce;
  const catalog = await loadCatalog(source);
  return { catalog, policy: await loadPolicy(catalog.policies) };
}
