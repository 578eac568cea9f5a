import type { ToolHandler } from "../../../model/tool.js";
import { templatesAt } from "../../snippet.js";
import { object, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";
import { CALL_FIELDS } from "./mcp.js";

export const tool = {
  schema: object({
    name: text.describe("The tool's name, as an agent sees it."),
    ...CALL_FIELDS,
  })
    .transform((call): ToolHandler => ({ kind: "tool", ...call }))
    .describe("A tool of one of the catalog's `servers`, or one that the program governs."),
  writes: () => "by default",
  // No `env`: the tool's rules must see all that it is given.
  snippets: (handler) => templatesAt(handler.arguments, ["arguments"]),
  seesPrincipal: true,
} satisfies HandlerKind<ToolHandler>;
