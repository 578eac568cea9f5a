import { z } from "zod";
import type { HumanHandler } from "../../../model/handler.js";
import { templatesAt } from "../../snippet.js";
import { jsonSchema, object, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

const inFull = object({
  question: text.describe("A template."),
  role: text.describe("Who may answer. Without it, the requester.").optional(),
  schema: jsonSchema.describe("The JSON Schema of the answer.").optional(),
});

export const human = {
  schema: z
    .union([text.transform((question) => ({ question })), inFull])
    .transform((fields): HumanHandler => ({ kind: "human", ...fields }))
    .describe("A question for a person. The result is the answer."),
  writes: () => "never",
  // The question is stored and shown, so unlike other handlers' templates it may not read `env`.
  snippets: (handler) => templatesAt(handler.question, ["question"]),
  seesPrincipal: true,
} satisfies HandlerKind<HumanHandler>;
