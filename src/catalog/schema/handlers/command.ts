import { z } from "zod";
import type { Handler } from "../../../model/handler.js";
import { CALL_VARIABLES, templatesAt } from "../../snippet.js";
import { scalarText } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

const argumentList: z.ZodType<string[], readonly (string | number | boolean)[]> = z.array(scalarText).min(1);

export const command = {
  schema: argumentList
    .transform((argv) => ({ kind: "command" as const, argv, cwd: "." }))
    .describe("A program and its arguments, each a template. It runs in the catalog's folder, with no shell."),
  writes: () => "by default",
  snippets: (handler) => templatesAt(handler.argv, [], CALL_VARIABLES),
  anchor: (handler, folder) => ({ ...handler, cwd: folder }),
} satisfies HandlerKind<Extract<Handler, { kind: "command" }>>;
