import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { QuestionError } from "../model/asking.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import { NoPlanError } from "../model/no-plan.js";
import { PlanRejectedError } from "../model/validation.js";
import type { Cli } from "./cli.js";
import { EXIT, EXIT_FOR_ERROR } from "./exit-status.js";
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

function printError(cli: Cli, error: RumoError): void {
  if (cli.output.json) cli.output.document({ error, runId: cli.runId });
  else cli.output.note(errorView(error));
}

/** The command was cut short. Its run, if it had one, is safe on disk. */
function printStop(cli: Cli, code: string, message: string): void {
  const { runId, screen } = cli;
  const hint = runId === undefined ? undefined : `Carry the run on with: ${screen.command("resume", runId)}`;
  printError(cli, new RumoError("unavailable", code, message, [{ code, message, hint }]));
}

function report(cli: Cli, ending: Ending): number {
  if ("status" in ending) return ending.status;
  if ("signal" in ending) {
    printStop(cli, "INTERRUPTED", `Stopped by ${ending.signal}.`);
    return statusAfter(ending.signal);
  }
  const { error } = ending;
  if (error instanceof QuestionError) {
    cli.output.result(error.result, () => questionView(error.result));
    return EXIT.waiting;
  }
  if (error instanceof NoPlanError) {
    cli.output.result(error.planning, () => planningView(error.planning, cli.screen));
  } else if (error instanceof PlanRejectedError) {
    const validation = { valid: false, problems: error.problems };
    cli.output.result(validation, () => validationView(validation, cli.screen));
  } else if (error instanceof RumoError) {
    printError(cli, error);
  } else {
    printStop(cli, "UNEXPECTED_ERROR", messageOf(error));
    if (process.env.RUMO_DEBUG) console.error(error);
  }
  return error instanceof RumoError ? EXIT_FOR_ERROR[error.kind] : EXIT.failed;
}

/** Settles on the first signal, or on an error that a handler threw outside its call. A second signal exits at once. */
function interruption(cli: Cli): Promise<Ending> {
  let signalledAt: number | undefined;
  return new Promise((resolve) => {
    function onSignal(signal: NodeJS.Signals): void {
      if (signalledAt !== undefined) {
        if (performance.now() - signalledAt < ECHO_MS) return;
        process.exit(report(cli, { signal }));
      }
      signalledAt = performance.now();
      if (cli.runId !== undefined) {
        cli.output.note(["", dim("Stopping once the writes in flight have ended. Ctrl-C again stops at once.")]);
      }
      resolve({ signal });
    }
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    process.on("uncaughtException", (error) => resolve({ error }));
  });
}

/** A handler may call `process.exit(0)`, or wait for what never comes. Neither may look like success. */
function guardAgainstEarlyExit(cli: Cli): () => void {
  function onExit(status: number): void {
    if (status > 128) return;
    printStop(cli, "EXITED_EARLY", "A handler or a catalog module ended the process before the command had finished.");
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
export async function runToExit(cli: Cli, command: () => Promise<number>): Promise<never> {
  const releaseGuard = guardAgainstEarlyExit(cli);
  const interrupted = interruption(cli);
  const finished = command().then(
    (status): Ending => ({ status }),
    (error: unknown): Ending => ({ error }),
  );
  const ending = await Promise.race([finished, interrupted]);
  await cli.close().catch((error: unknown) => cli.output.note([`Could not close: ${messageOf(error)}`]));
  const status = report(cli, await finalEnding(ending, finished));
  releaseGuard();

  const failure = await cli.output.flush();
  if (failure !== undefined) cli.output.note([`The result could not be written: ${failure.message}`]);
  process.exit(failure === undefined ? status : EXIT.failed);
}
