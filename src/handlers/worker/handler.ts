import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { databaseFiles, realPlace } from "../../catalog/protected-places.js";
import { messageOf } from "../../model/diagnostic.js";
import { stringifyJson } from "../../model/json.js";
import type { WorkerHandler, WorkerOutcome } from "../../model/worker.js";
import { judgeOutcome } from "../../policy/worker/outcome.js";
import type { Attempt } from "../attempt.js";
import { CallError, unsent } from "../call-error.js";
import { childEnvironment, type Surroundings } from "../child-environment.js";
import { admitWorker, type Ready } from "./admission.js";
import { stateOf, touchedBetween } from "./folder-state.js";
import { BoundedLog } from "./log.js";
import { type Launch, runBounded } from "./process.js";

interface Site extends Pick<Launch, "cwd" | "env" | "log"> {
  /** With what the catalog hands over. Validation goes without that, since it runs what the worker wrote. */
  workerEnv: NodeJS.ProcessEnv;
  findTouched(): Promise<string[]>;
}

/** Runs one slice of a worker, and holds it to its contract by what is on disk, not by what it says. */
export async function runWorker(
  handler: WorkerHandler,
  attempt: Attempt,
  surroundings: Surroundings,
): Promise<unknown> {
  const spec = admitWorker(handler, attempt, surroundings);
  const env = childEnvironment(attempt, surroundings);
  const workerEnv = childEnvironment(attempt, surroundings, handler.env);
  const cwd = resolve(handler.folder, spec.cwd);
  const logPath = resolve(handler.folder, spec.logPath);
  mkdirSync(cwd, { recursive: true });
  // Rumo writes these itself while the worker runs.
  const ignored = new Set([realPlace(logPath), ...databaseFiles(surroundings.db)]);
  const root = realPlace(cwd);
  const before = await stateOf(root, ignored);
  const findTouched = async (): Promise<string[]> => touchedBetween(before, await stateOf(root, ignored, before));
  const log = new BoundedLog(logPath);
  try {
    const outcome = await superviseSlice(handler, spec, { cwd, env, workerEnv, log, findTouched }, attempt);
    if (outcome.contractDecision === "pass") return outcome;
    throw failureOf(outcome);
  } finally {
    log.close();
  }
}

async function superviseSlice(
  { command }: WorkerHandler,
  spec: Ready,
  { cwd, env, workerEnv, log, findTouched }: Site,
  attempt: Attempt,
): Promise<WorkerOutcome & { touchedFiles: string[] }> {
  const { runId, goal, model, files, budget, timeoutMs } = spec;
  const launch: Omit<Launch, "argv"> = { cwd, env, log, timeoutMs, abortSignal: spec.abort };
  const input = stringifyJson({
    runId,
    goal,
    model,
    files,
    budget,
    timeoutMs,
    singleSliceOnly: true,
    input: attempt.input,
  });
  attempt.markSent();
  const state = await runBounded({ ...launch, argv: command, env: workerEnv, input }, attempt).catch(
    (error: unknown) => {
      throw unsent(`The worker could not be started: ${messageOf(error)}`, "SYSTEM_ERROR");
    },
  );
  const touchedFiles = await findTouched();
  const outputBytes = log.bytes;
  const judge = (markers: { label: string; ok: boolean }[], touched = touchedFiles): WorkerOutcome =>
    judgeOutcome({ cwd, files, state }, { runId, touchedFiles: touched, markers, outputBytes }, cwd);
  // Validation runs what the worker wrote, so it does not run after a worker that has strayed.
  if (judge([]).contractDecision === "fail") return { ...judge([]), touchedFiles };

  const validated = await runBounded({ ...launch, argv: spec.validation }, attempt).catch(() => "failed");
  const markers = [{ label: "validation", ok: validated === "completed" }];
  // A validation that failed may have changed files too, which no compensation was meant for.
  return { ...judge(markers, validated === "completed" ? touchedFiles : await findTouched()), touchedFiles };
}

/** Rumo has seen for itself what was written. A compensation was meant for the declared files, and vouches for no others. */
function failureOf(outcome: WorkerOutcome): CallError {
  const failure = { class: "BUSINESS_RULE", message: describe(outcome), details: outcome, transient: false } as const;
  if (outcome.rollbackFiles.length === 0) return new CallError({ ...failure, delivery: "refused" });
  return new CallError({ ...failure, delivery: outcome.unexpectedFiles.length === 0 ? "partial" : "errored" });
}

function describe({ processState, contractDecision, blockers, rollbackFiles }: WorkerOutcome): string {
  const rollback = rollbackFiles.length === 0 ? "It touched no file" : `Roll back: ${rollbackFiles.join(", ")}`;
  return `processState: ${processState}, contractDecision: ${contractDecision} (${blockers.join(", ")}). ${rollback}`;
}
