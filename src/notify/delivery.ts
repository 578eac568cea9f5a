/**
 * The journal is the outbox. A run that waits, with no record that a destination was told, is due there. So no crash
 * loses a message, and it does not matter which process drove the run.
 *
 * One record says what a destination has been told of a run. A process claims an attempt by storing the time of the
 * next one, and of several only one can. If it dies, another tries at that time.
 */
import { loadRun } from "../store/load-run.js";
import type { RunKey } from "../store/store.js";
import { type Wait, waitOf } from "./asks.js";
import { attempt, type Failure } from "./channels/sender.js";
import { type Destination, WEBHOOK_URL } from "./destinations.js";
import { notificationOf } from "./notification.js";
import type { Notifier } from "./notifier.js";
import { PATIENCE_MS, type Schedule, scheduleOf, type Told } from "./schedule.js";

/** Pruning removes a run's records of this kind, whose ids begin with the run's and `_`. */
const KIND = "webhook";
const FORMAT = 1;
const LONGEST_PAUSE_MS = 3_600_000;
const NEVER = Number.POSITIVE_INFINITY;

interface Delivery {
  format: number;
  told?: Told | undefined;
  /** In a record of `RUMO_WEBHOOK_URL` from an earlier release: all is told. */
  sent?: boolean;
  /** Attempts at the present message, and when the next may be made. */
  count?: number;
  nextAt?: number;
}

export interface Outcome {
  /** When there may next be something to send. */
  nextAt: number;
  attempted?: boolean;
  failure?: Failure | undefined;
}

/** `RUMO_WEBHOOK_URL` hears each time that a run comes to rest, as after one of two approvals. */
export function scheduleFor({ key, rules }: Destination, wait: Wait, told: Told | undefined, now: number): Schedule {
  if (key !== WEBHOOK_URL) return scheduleOf(wait, rules, told, now);
  const rest = { kind: "review", fingerprint: "", position: wait.position, at: wait.updatedAt, roles: [] } as const;
  return scheduleOf({ ...wait, asks: [rest] }, rules, told, now);
}

/** Sends the destination what is due about one run, unless another process is doing so. */
export async function deliver(
  notifier: Notifier,
  run: RunKey,
  seen: Wait,
  destination: Destination,
  stop: AbortSignal,
): Promise<Outcome> {
  const { store } = await notifier.context.storage.memory();
  const { key, sender } = destination;
  const id = `${run.runId}_${key === WEBHOOK_URL ? seen.position : key}`;
  const record = await store.getRecord<Delivery>(run.tenant, KIND, id);
  const { told, sent, count = 0, nextAt = 0 } = record?.body ?? {};
  if (sent) return { nextAt: NEVER };
  const expected = scheduleFor(destination, seen, told, Date.now());
  if (expected.due === undefined) return expected;
  if (Date.now() < nextAt) return { nextAt };
  if (typeof sender === "string") {
    // It is not claimed, since another process may have what this one lacks, and may have sent what is older than this one.
    const isNew = expected.due.at >= notifier.startedAt;
    if (isNew) notifier.noteAttempt({ run, destination, attempt: 0, failure: { reason: sender } });
    return { nextAt: NEVER };
  }

  const [loaded, publicUrl] = [await loadRun(store, run), await notifier.publicUrl()];
  const wait = await waitOf(loaded);
  // A run that has moved is looked at afresh.
  if (wait?.position !== seen.position) return { nextAt: NEVER };
  const now = Date.now();
  const { due, nextAt: reminderAt } = scheduleFor(destination, wait, told, now);
  if (due === undefined) return { nextAt: reminderAt };
  const notification = await notificationOf(notifier.context, loaded, destination, due, publicUrl);

  const revision = record?.revision ?? 0;
  const putOff = (ms: number): Delivery & Outcome => ({
    format: FORMAT,
    told,
    count: count + 1,
    nextAt: Date.now() + ms,
  });
  if (!(await store.putRecord(run.tenant, KIND, id, putOff(sender.timeoutMs * 1.5), revision))) return { nextAt: 0 };
  const failure = await attempt(sender, notification, stop);
  const retry = failure && putOff(pauseAfter(failure, count, notifier.everyMs));
  const delivered: Delivery = { format: FORMAT, told: { position: wait.position, at: now } };
  // If the claim has lapsed, what its next holder stores must stand.
  await store.putRecord(run.tenant, KIND, id, retry ?? delivered, revision + 1);
  notifier.noteAttempt({ run, destination, attempt: count + 1, failure });
  return { nextAt: retry?.nextAt ?? reminderAt, attempted: true, failure };
}

function pauseAfter({ retryAfterMs = 0 }: Failure, earlierAttempts: number, firstPauseMs: number): number {
  const usual = Math.min(LONGEST_PAUSE_MS, firstPauseMs * 2 ** earlierAttempts);
  return Math.max(usual, Math.min(retryAfterMs, PATIENCE_MS));
}
