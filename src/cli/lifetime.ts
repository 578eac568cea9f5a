import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { QuestionError } from "../model/asking.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import { NoPlanError } from "../model/no-plan.js";
import { PlanRejectedError } from "../model/validation.js";
import { EXIT, EXIT_FOR_ERROR } from "./exit-status.js";
import type { Session } from "./session.js";
import { dim } from "./terminal/text.js";
import { questionView } from "./views/asking.js";
import { errorView } from "./views/diagnostics.js";
import { planningView } from "./views/planning.js";
import { validationView } from "./views/validation.js";

type Ending = { status: number } | { error: unknown } | { signal: NodeJS.Signals };

/** Under `npx` one Ctrl-C arrives twice: from the terminal, and again from npm. */
const ECHO_MS = process.env.npm_command === undefined ? 0 : 500;

const LAST_WORD_MS = 100;

function statusAfter(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

function printError(session: Session, error: RumoError): void {
  if (session.output.json) session.output.document({ error, runId: session.runId });
  else session.output.note(errorView(error));
}

/** The command was cut short. Its run, if it had one, is safe on disk. */
function printStop(session: Session, code: string, message: string): void {
  const { runId, screen } = session;
  const hint = runId === undefined ? undefined : `Carry the run on with: ${screen.command("resume", runId)}`;
  printError(session, new RumoError("unavailable", code, message, [{ code, message, hint }]));
}

function report(session: Session, ending: Ending): number {
  if ("status" in ending) return ending.status;
  if ("signal" in ending) {
    printStop(session, "INTERRUPTED", `Stopped by ${ending.signal}.`);
    return statusAfter(ending.signal);
  }
  const { error } = ending;
  if (error instanceof QuestionError) {
    session.output.result(error.result, () => questionView(error.result));
    return EXIT.waiting;
  }
  if (error instanceof NoPlanError) {
    session.output.result(error.planning, () => planningView(error.planning, session.screen));
  } else if (error instanceof PlanRejectedError) {
    const validation = { valid: false, problems: error.problems };
    session.output.result(validation, () => validationView(validation, session.screen));
  } else if (error instanceof RumoError) {
    printError(session, error);
  } else {
    printStop(session, "UNEXPECTED_ERROR", messageOf(error));
    if (process.env.RUMO_DEBUG) console.error(error);
  }
  return error instanceof RumoError ? EXIT_FOR_ERROR[error.kind] : EXIT.failed;
}

/** Settles on the first signal, or on an error that a handler threw outside its call. A second signal exits at once. */
function interruption(session: Session): Promise<Ending> {
  let signalledAt: number | undefined;
  return new Promise((resolve) => {
    function onSignal(signal: NodeJS.Signals): void {
      if (signalledAt !== undefined) {
        if (performance.now() - signalledAt < ECHO_MS) return;
        process.exit(report(session, { signal }));
      }
      signalledAt = performance.now();
      if (session.runId !== undefined) {
        session.output.note(["", dim("Stopping once the writes in flight have ended. Ctrl-C again stops at once.")]);
      }
      resolve({ signal });
    }
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    process.on("uncaughtException", (error) => resolve({ error }));
  });
}

/** A handler may call `process.exit(0)`, or wait for what never comes. Neither may look like success. */
function guardAgainstEarlyExit(session: Session): () => void {
  function onExit(status: number): void {
    if (status > 128) return;
    printStop(
      session,
      "EXITED_EARLY",
      "A handler or a catalog module ended the process before the command had finished.",
    );
    process.exitCode = EXIT.failed;
  }
  process.on("exit", onExit);
  return () => process.off("exit", onExit);
}

/** The write that was let end may have been the run's last. Then the run's own result stands. */
async function finalEnding(first: Ending, finished: Promise<Ending>): Promise<Ending> {
  if (!("signal" in first)) return first;
  const late = await Promise.race([finished, sleep(LAST_WORD_MS, first)]);
  return "status" in late ? late : first;
}

/** Runs the command, closes what it opened, and ends the process even if a handler left a timer or a socket. */
export async function runToExit(session: Session, command: () => Promise<number>): Promise<never> {
  const releaseGuard = guardAgainstEarlyExit(session);
  const interrupted = interruption(session);
  const finished = command().then(
    (status): Ending => ({ status }),
    (error: unknown): Ending => ({ error }),
  );
  const ending = await Promise.race([finished, interrupted]);
  await session.close().catch((error: unknown) => session.output.note([`Could not close: ${messageOf(error)}`]));
  const status = report(session, await finalEnding(ending, finished));
  releaseGuard();

  const failure = await session.output.flush();
  if (failure !== undefined) session.output.note([`The result could not be written: ${failure.message}`]);
  process.exit(failure === undefined ? status : EXIT.failed);
}
