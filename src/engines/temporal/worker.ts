import { extname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ApplicationFailure, Context } from "@temporalio/activity";
import {
  bundleWorkflowCode,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type WorkflowBundle,
} from "@temporalio/worker";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import type { TemporalSettings } from "./options.js";
import type { Activities, RunGroup, RunReference, TurnResult } from "./protocol.js";

const HEARTBEAT_MS = 2000;
/** How long a stopping worker waits for Temporal, which may be down, to hear of its last turns. */
const FAREWELL_MS = 5000;
const CACHED_WORKFLOWS = 500;

export interface PollerMeans {
  takeTurn(run: RunReference): Promise<TurnResult>;
  /** Says whether each of them that needs another turn is sure to get one. */
  takeTurns(group: RunGroup): Promise<boolean>;
  mostTurns: number;
  /** Hears the SDK's own warnings. */
  warn(message: string): void;
}

export interface Poller {
  /** Rejects if the SDK gives up. */
  readonly running: Promise<void>;
  /** Takes no more turns, and calls `endTurns` to end those under way. */
  stop(endTurns: () => Promise<void>): Promise<void>;
}

let bundle: Promise<WorkflowBundle> | undefined;
let warn: PollerMeans["warn"] | undefined;
const logger = new DefaultLogger("WARN", ({ message }) => warn?.(message));

/** Takes workflow tasks and turns from Temporal. */
export async function startPolling(settings: TemporalSettings, means: PollerMeans): Promise<Poller> {
  if (warn === undefined) installRuntime();
  warn = means.warn;
  const connection = await connect(settings);
  try {
    const worker = await createWorker(connection, settings, means);
    const running = worker.run().finally(() => connection.close());
    const finished = running.catch(() => undefined);
    const stop: Poller["stop"] = async (endTurns) => {
      if (worker.getState() === "RUNNING") worker.shutdown();
      await endTurns();
      await Promise.race([finished, sleep(FAREWELL_MS, undefined, { ref: false })]);
    };
    return { running, stop };
  } catch (error) {
    await connection.close();
    throw unavailable(settings, error);
  }
}

/** The SDK has one runtime for the process. Left to itself it would take over the signals, and print its own log. */
function installRuntime(): void {
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: "ERROR", forward: {} } } });
}

async function connect(settings: TemporalSettings): Promise<NativeConnection> {
  const { address, tls, apiKey } = settings;
  return NativeConnection.connect({ address, tls, apiKey }).catch((error: unknown) => {
    throw unavailable(settings, error);
  });
}

async function createWorker(
  connection: NativeConnection,
  { namespace, taskQueue }: TemporalSettings,
  means: PollerMeans,
): Promise<Worker> {
  // A bundle holds part of the SDK and must match the installed version exactly, so none can be shipped.
  const workflowsPath = fileURLToPath(new URL(`workflow${extname(import.meta.url)}`, import.meta.url));
  bundle ??= bundleWorkflowCode({ workflowsPath, logger });
  const activities: Activities = {
    takeTurn: (run) => withHeartbeat(() => means.takeTurn(run)),
    async takeTurns(group) {
      if (await withHeartbeat(() => means.takeTurns(group))) return;
      throw ApplicationFailure.retryable("A run of the group may not have been seen to.");
    },
  };
  return Worker.create({
    connection,
    namespace,
    taskQueue,
    activities,
    workflowBundle: await bundle,
    maxConcurrentActivityTaskExecutions: means.mostTurns,
    maxCachedWorkflows: CACHED_WORKFLOWS,
    maxHeartbeatThrottleInterval: "4 seconds",
    stickyQueueScheduleToStartTimeout: "3 seconds",
  });
}

/** Temporal's cancellation is not heeded: a turn that it has given up on still owns the run, in the journal. */
async function withHeartbeat<Result>(turn: () => Promise<Result>): Promise<Result> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await turn();
  } finally {
    clearInterval(timer);
  }
}

function unavailable({ address, namespace }: TemporalSettings, error: unknown): RumoError {
  const message = `Cannot work for Temporal at ${address}, namespace "${namespace}": ${messageOf(error)}`;
  return new RumoError("unavailable", "TEMPORAL_UNAVAILABLE", message);
}
