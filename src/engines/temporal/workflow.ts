import {
  ActivityFailure,
  type ActivityOptions,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { type Activities, type RunGroup, type RunReference, type TurnResult, WAKE_SIGNAL } from "./protocol.js";

// This runs in Temporal's sandbox and is replayed. Change the order of its commands only behind `patched()`.

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
/** A process with no Temporal may end a waiting run, and sends no signal. */
const LOOK_WHILE_WAITING_MS = 6 * 3_600_000;
const LONGEST_HISTORY = 1000;

const TURN: ActivityOptions = {
  // A turn lasts as long as its run has work. Its heartbeat is what tells of a worker that has died.
  startToCloseTimeout: "365 days",
  heartbeatTimeout: "15 seconds",
  // Or every turn would go to the worker that has the workflow cached, which may lack the run's goal.
  allowEagerDispatch: false,
};

// Another turn repeats nothing. Each starts from the journal, which alone says what may be sent.
const { takeTurn } = proxyActivities<Activities>({ ...TURN, retry: { maximumAttempts: 1 } });
const { takeTurns } = proxyActivities<Activities>({
  ...TURN,
  retry: { initialInterval: FIRST_PAUSE_MS, maximumInterval: LONGEST_PAUSE_MS },
});

/** Lasts until each of its runs has ended, waits for a person, or has a workflow of its own. */
export function rumoGroup(group: RunGroup): Promise<void> {
  return takeTurns(group);
}

/** Owns one run's waits, timers and signals. */
export async function rumoRun(run: RunReference): Promise<void> {
  let woken = false;
  setHandler(defineSignal(WAKE_SIGNAL), () => {
    woken = true;
  });
  let blockedTurns = 0;
  for (;;) {
    woken = false;
    const result = await takeTurn(run).catch(asBlocked);
    if (result.run === "ended") return;
    blockedTurns = result.run === "blocked" ? blockedTurns + 1 : 0;
    await condition(() => woken, pauseAfter(result, blockedTurns));
    if (workflowInfo().historyLength > LONGEST_HISTORY) await continueAsNew<typeof rumoRun>(run);
  }
}

function asBlocked(error: unknown): TurnResult {
  if (error instanceof ActivityFailure && !isCancellation(error)) return { run: "blocked" };
  throw error;
}

function pauseAfter(result: TurnResult, blockedTurns: number): number {
  if (result.run === "sleeping") return Math.max(1, result.forMs);
  if (result.run === "waiting") return LOOK_WHILE_WAITING_MS;
  return Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (blockedTurns - 1));
}
