import { z } from "zod";
import type { WorkerHandler } from "../../../model/worker.js";
import { templatesAt } from "../../snippet.js";
import {
  amount,
  choice,
  flag,
  mapOf,
  object,
  oneOrMany,
  positiveCount,
  scalarText,
  text,
  timerMs,
} from "../primitives.js";
import type { HandlerKind } from "./kind.js";

const argumentList: z.ZodType<string[], readonly (string | number | boolean)[]> = z.array(scalarText).min(1);

export const worker = {
  schema: object({
    command: argumentList.describe("The worker's program and arguments. It gets its slice as JSON on standard input."),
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
      ({ command, agents = 1, ...spec }): WorkerHandler => ({
        kind: "worker",
        command,
        spec: { ...spec, agents },
        folder: ".",
      }),
    )
    .describe("One slice of work for a worker agent, under a contract. It always needs a confirmation."),
  writes: () => "by default",
  snippets: ({ spec }) => [...templatesAt(spec.goal, ["goal"]), ...templatesAt(spec.files, ["files"])],
  anchor: (handler, folder) => ({ ...handler, folder }),
} satisfies HandlerKind<WorkerHandler>;
