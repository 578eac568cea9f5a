import { z } from "zod";
import type { Handler } from "../../../model/handler.js";
import { CALL_VARIABLES, templatesAt } from "../../snippet.js";
import { mapOf, object, scalarText } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

export const argumentList: z.ZodType<string[], readonly (string | number | boolean)[]> = z.array(scalarText).min(1);

export const handedEnv = mapOf(scalarText).describe(
  "Variables to hand the program by name, as templates over `env`. Rumo's own secrets reach it in no other way.",
);

export const command = {
  schema: z
    .union([
      argumentList.transform((argv) => ({ argv })),
      object({ argv: argumentList, env: handedEnv.optional() }).transform(({ argv, env = {} }) => ({ argv, env })),
    ])
    .transform((fields) => ({ kind: "command" as const, ...fields, cwd: "." }))
    .describe("A program and its arguments, each a template. It runs in the catalog's folder, with no shell."),
  writes: () => "by default",
  snippets: ({ argv, env }) => [
    ...templatesAt(argv, env === undefined ? [] : ["argv"], CALL_VARIABLES),
    ...templatesAt(env, ["env"], ["env"]),
  ],
  anchor: (handler, folderOf) => ({ ...handler, cwd: folderOf("argv") }),
} satisfies HandlerKind<Extract<Handler, { kind: "command" }>>;
