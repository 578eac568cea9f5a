import type { WorkerState } from "../../model/worker.js";
import type { Attempt } from "../attempt.js";
import { killGroup, signalGroup, startGroup, tieGroup } from "../process-group.js";
import type { BoundedLog } from "./log.js";

/** How long a process has to heed its abort signal before it is killed. */
export const GRACE_MS = 2000;

export interface Launch {
  argv: readonly string[];
  cwd: string;
  input?: string;
  timeoutMs: number;
  abortSignal: NodeJS.Signals;
  log: BoundedLog;
}

/** Runs a program in a group of its own, which ends with it. Rejects only if it cannot be started. */
export function runBounded(
  { argv, cwd, input, timeoutMs, abortSignal, log }: Launch,
  attempt: Attempt,
): Promise<WorkerState> {
  const child = startGroup(argv, { cwd, input, env: { PATH: process.env.PATH, ...attempt.env } });
  const timers: NodeJS.Timeout[] = [];
  let stopped: WorkerState | undefined;

  const stop = (why: WorkerState): void => {
    stopped ??= why;
    signalGroup(child, abortSignal);
    timers.push(setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS));
  };
  const abort = (): void => stop("aborted");

  return new Promise((resolve, reject) => {
    child.on("error", reject);
    if (child.pid === undefined) return;
    const deadline = setTimeout(() => stop("timed-out"), timeoutMs);
    attempt.signal.addEventListener("abort", abort);
    for (const stream of [child.stdout, child.stderr])
      stream?.on("data", (chunk: Buffer) => tryToLog(log, chunk, abort));
    // One slice only: nothing that the worker started goes on after it.
    tieGroup(child);
    child.on("exit", () => {
      clearTimeout(deadline);
      timers.push(setTimeout(() => killGroup(child), GRACE_MS));
    });
    child.on("close", (status) => {
      for (const timer of timers) clearTimeout(timer);
      attempt.signal.removeEventListener("abort", abort);
      resolve(stopped ?? (status === 0 ? "completed" : "failed"));
    });
  });
}

/** A worker whose log cannot be kept is stopped. */
function tryToLog(log: BoundedLog, chunk: Buffer, abort: () => void): void {
  try {
    log.write(chunk);
  } catch {
    abort();
  }
}
