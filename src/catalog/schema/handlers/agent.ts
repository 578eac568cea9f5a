import { z } from "zod";
import type { AgentHandler } from "../../../model/handler.js";
import { CALL_VARIABLES, templatesAt } from "../../snippet.js";
import { object, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

const inFull = object({
  task: text.describe("A template that says what to do. Default: the capability's description.").optional(),
  path: text.describe("A template, added to the URL of the agent's service.").optional(),
});

export const agent = {
  schema: z
    .union([text.transform((task) => ({ task })), inFull])
    .transform((fields): AgentHandler => ({ kind: "agent", ...fields }))
    .describe("A task for one of the capability's `agents`. The result is its reply."),
  writes: () => "by default",
  snippets: ({ task, path }) => [...templatesAt(task, ["task"]), ...templatesAt(path, ["path"], CALL_VARIABLES)],
  seesPrincipal: true,
} satisfies HandlerKind<AgentHandler>;
