import { resolve } from "node:path";
import type { WorkerHandler } from "../../../model/worker.js";
import { templatesAt } from "../../snippet.js";
import { amount, choice, flag, mapOf, object, oneOrMany, positiveCount, text, timerMs } from "../primitives.js";
import { argumentList, handedEnv } from "./command.js";
import type { HandlerKind } from "./kind.js";

export const worker = {
  schema: object({
    command: argumentList.describe("The worker's program and arguments. It gets its slice as JSON on standard input."),
    env: handedEnv.optional(),
    goal: text.describe("A template that says what to do."),
    model: text.describe("As provider/model."),
    agents: positiveCount.optional(),
    cwd: text.describe("The worker's own folder."),
    files: oneOrMany(text).describe("Templates for the files that it must touch, and no others, relative to cwd."),
    timeoutMs: timerMs,
    budget: mapOf(amount),
    validation: argumentList.describe("A program and its arguments, which must exit 0 in cwd afterwards."),
    rollback: text.describe("How a person undoes the slice."),
    abort: choice(["SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"]).describe("The signal that stops it at its time-out."),
    logPath: text,
    reloadConfirmed: flag,
  })
    .transform(
      ({ command, env, agents = 1, ...spec }): WorkerHandler => ({
        kind: "worker",
        command,
        ...(env && { env }),
        spec: { ...spec, agents },
        folder: ".",
      }),
    )
    .describe("One slice of work for a worker agent, under a contract. It always needs a confirmation."),
  writes: () => "by default",
  snippets: ({ spec, env }) => [
    ...templatesAt(env, ["env"], ["env"]),
    ...templatesAt(spec.goal, ["goal"]),
    ...templatesAt(spec.files, ["files"]),
  ],
  anchor(handler, folderOf) {
    const [folder, logFolder] = [folderOf("cwd"), folderOf("logPath")];
    if (logFolder === folder) return { ...handler, folder };
    return { ...handler, folder, spec: { ...handler.spec, logPath: resolve(logFolder, String(handler.spec.logPath)) } };
  },
} satisfies HandlerKind<WorkerHandler>;
