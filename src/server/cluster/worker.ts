import { Slots } from "../../engines/queued/slots.js";
import { type GroupMeans, takeTurns } from "../../engines/temporal/group-turns.js";
import { settingsOf, type TemporalOptions } from "../../engines/temporal/options.js";
import { Rosters } from "../../engines/temporal/rosters.js";
import { withSdk } from "../../engines/temporal/sdk.js";
import { type TurnMeans, takeTurn } from "../../engines/temporal/turn.js";
import { Waker } from "../../engines/temporal/waker.js";
import type { Poller } from "../../engines/temporal/worker.js";
import { CatalogWatcher } from "../catalog-watcher.js";
import { describeError } from "../observe/log.js";
import type { ServerOptions } from "../options.js";
import { reloadCatalog } from "../reload-catalog.js";
import { repeat } from "../repeat.js";
import { openService, type Service } from "../service.js";

const DEFAULT_UPKEEP_MS = 1000;
/** Activities that may wait for a slot, beyond those that have one. */
const MOST_WAITING = 512;
const MOST_WAITING_EACH = 128;

export interface WorkerOptions
  extends Pick<ServerOptions, "catalog" | "db" | "env" | "leaseMs" | "currentRoles" | "log" | "upkeepMs"> {
  temporal: string | TemporalOptions;
}

export interface ClusterWorker {
  readonly service: Service;
  /** Rejects if it can work no longer. */
  readonly running: Promise<void>;
  /** Takes no more runs, lets writes in flight end, and leaves its runs to the other workers. */
  close(): Promise<void>;
}

/** A service with no routes: it meters, plans and reloads as a server does, and drives what Temporal hands it. */
export async function startWorker(options: WorkerOptions): Promise<ClusterWorker> {
  const { startPolling } = await withSdk(() => import("../../engines/temporal/worker.js"));
  const service = await openService(options);
  const { quotas, log } = service;
  const limits = { total: () => quotas.node.maxActiveRuns, of: (tenant: string) => quotas.of(tenant) };
  const slots = new Slots(limits, MOST_WAITING_EACH);
  const stopUpkeep = startUpkeep(service, options.upkeepMs ?? DEFAULT_UPKEEP_MS);
  let poller: Poller | undefined;
  let waker: Waker | undefined;

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    slots.close();
    closing ??= stop(service, poller, () => Promise.all([waker?.close(), stopUpkeep()]));
    return closing;
  };
  try {
    const settings = settingsOf(options.temporal, service.context.storage.db);
    waker = await Waker.open(settings, {
      store: service.store,
      shareOf: (tenant) => quotas.of(tenant).share,
      onError: (error, run) => service.context.report(error, run),
    });
    const means = await turnMeansOf(service, slots);
    const groupMeans = groupMeansOf(service, means, waker);
    poller = await startPolling(settings, {
      takeTurn: ({ tenant, runId }) => takeTurn(means, { tenant, runId }),
      takeTurns: (group) => takeTurns(groupMeans, group),
      mostTurns: quotas.node.maxActiveRuns + MOST_WAITING,
      warn: (message) => log.warn({ from: "temporal" }, message),
    });
    log.info({ namespace: settings.namespace, taskQueue: settings.taskQueue }, "working");
    return { service, running: poller.running, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function turnMeansOf(service: Service, slots: Slots): Promise<TurnMeans> {
  const { context, store } = service;
  return {
    local: await context.engines.local(),
    store,
    compiled: () => context.catalogs.inForce,
    reload: () => reloadCatalog(service).catch(() => undefined),
    takeSlot: (tenant, priority, place) => slots.take(tenant, priority, place),
    onError: (error, run) => context.report(error, run),
  };
}

function groupMeansOf({ store, log }: Service, means: TurnMeans, waker: Waker): GroupMeans {
  return {
    rosters: new Rosters(store),
    takeTurn: (run, place) => takeTurn(means, run, place),
    wake: (run) => waker.wake(run),
    onError: (error) => log.error({ error: describeError(error) }, "a group's roster could not be used"),
  };
}

/** Workers sweep too: whoever stored a run while Temporal was down may have gone since. */
function startUpkeep(service: Service, everyMs: number): () => Promise<unknown> {
  const { rumo, ledger, log } = service;
  const failed = (job: string) => (error: unknown) => log.error({ job, error: describeError(error) }, "upkeep failed");
  const catalog = new CatalogWatcher(service.context.catalogs, () => reloadCatalog(service));
  const stops = [
    repeat(everyMs * 5, () => rumo.recover(), failed("recovery")),
    repeat(everyMs / 4, () => ledger.sync(), failed("spending")),
    repeat(everyMs / 2, () => catalog.look(), failed("catalog")),
  ];
  return () => Promise.all(stops.map((stopOne) => stopOne()));
}

async function stop(service: Service, poller: Poller | undefined, stopRest: () => Promise<unknown>): Promise<void> {
  const local = await service.context.engines.local();
  await poller?.stop(() => local.close());
  await Promise.all([service.conductor.close(), stopRest()]);
  await service.planners.close();
  await service.ledger.sync().catch(() => service.log.error("the last spending could not be stored"));
  await service.rumo.close();
  service.log.info("stopped");
}
