import { z } from "zod";
import type { LlmHandler } from "../../../model/handler.js";
import { templatesAt } from "../../snippet.js";
import { jsonSchema, object, positiveCount, text } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

const inFull = object({
  prompt: text.describe("A template."),
  system: text.describe("A template for the instructions.").optional(),
  model: text.describe("The id of an entry of `models`. Default: the one with the role default.").optional(),
  schema: jsonSchema.describe("The JSON Schema that the answer must match.").optional(),
  maxOutputTokens: positiveCount.describe("Lowers the model's own limit.").optional(),
});

export const llm = {
  schema: z
    .union([text.transform((prompt) => ({ prompt })), inFull])
    .transform((fields): LlmHandler => ({ kind: "llm", ...fields }))
    .describe("One call to a model. The result is its text, or with `schema` its JSON."),
  writes: () => "never",
  // A model can repeat its prompt into a fact, so a prompt may not read `env`.
  snippets: ({ prompt, system }) => templatesAt({ prompt, system }, []),
} satisfies HandlerKind<LlmHandler>;
