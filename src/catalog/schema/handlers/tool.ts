import { z } from "zod";
import type { ToolHandler } from "../../../model/tool.js";
import { templatesAt } from "../../snippet.js";
import { data, mapOf, object, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

export const tool = {
  schema: object({
    name: text.describe("The tool's name, as an agent sees it."),
    arguments: mapOf(data).describe("The tool's arguments. Strings are templates. Default: the input.").optional(),
    next: z.literal(false).describe("One page is meant, though the result says that there are more.").optional(),
  })
    .transform((call): ToolHandler => ({ kind: "tool", ...call }))
    .describe("A tool of one of the catalog's `servers`, or one that the program governs."),
  writes: () => "by default",
  // No `env`: the tool's rules must see all that it is given.
  snippets: (handler) => templatesAt(handler.arguments, ["arguments"]),
  seesPrincipal: true,
} satisfies HandlerKind<ToolHandler>;
