import type { ErrorKind } from "../model/diagnostic.js";
import type { RunStatus } from "../model/run.js";

export const EXIT = { done: 0, failed: 1, usage: 2, noPlan: 3, waiting: 4 } as const;

export const EXIT_FOR_ERROR: Readonly<Record<ErrorKind, number>> = {
  invalid: EXIT.usage,
  noPlan: EXIT.noPlan,
  notFound: EXIT.failed,
  forbidden: EXIT.failed,
  conflict: EXIT.failed,
  unavailable: EXIT.failed,
};

export const EXIT_FOR_RUN: Readonly<Record<RunStatus, number>> = {
  COMPLETED: EXIT.done,
  // It sleeps and the caller asked not to wait, or another process drives it.
  RUNNING: EXIT.done,
  FAILED: EXIT.failed,
  CANCELLED: EXIT.failed,
  AWAITING_CONFIRMATION: EXIT.waiting,
  WAITING_HUMAN: EXIT.waiting,
  REQUIRES_REVIEW: EXIT.waiting,
  PAUSED: EXIT.waiting,
};
