import { compileSchema } from "../../catalog/json-schema.js";
import { RumoError } from "../../model/diagnostic.js";
import { isRecord, type JsonSchema } from "../../model/facts.js";
import type { LlmHandler } from "../../model/handler.js";
import type { Attempt } from "../attempt.js";
import { CallError, unsent } from "../call-error.js";
import { complete, jsonOfAnswer, type Prompt } from "../models/complete.js";
import type { Model, Models } from "../models/configuration.js";
import { Renderer } from "../render.js";

/** One call to a model that has no tools. The result is its text, or with a schema the JSON that it wrote. */
export async function callLlm(handler: LlmHandler, attempt: Attempt, models: Models): Promise<unknown> {
  const completion = await complete(modelFor(handler, models), promptOf(handler, attempt), {
    tokensLeft: attempt.call.tokensLeft,
    maxOutputTokens: handler.maxOutputTokens,
    signal: attempt.signal,
    onSend(usage) {
      attempt.markSent();
      attempt.usage = usage;
    },
  });
  attempt.usage = completion.usage;
  if (!completion.ok) throw new CallError(completion.failure);
  if (completion.truncated) throw invalidAnswer("was cut off by maxOutputTokens, maxTokens or its context window");
  if (completion.text.trim() === "") throw invalidAnswer("is empty");
  return handler.schema === undefined ? completion.text : checked(completion.text, handler.schema);
}

function modelFor({ model }: LlmHandler, models: Models): Model {
  try {
    return model === undefined ? models.require("default", "An llm step needs a model.") : models.named(model);
  } catch (error) {
    throw error instanceof RumoError ? unsent(error.message, "SYSTEM_ERROR") : error;
  }
}

function promptOf({ prompt, system, schema }: LlmHandler, attempt: Attempt): Prompt {
  const renderer = new Renderer(attempt);
  const instructions = system === undefined ? [] : [renderer.text(system, "system")];
  if (schema !== undefined) {
    instructions.push(`Answer with JSON alone, valid against this JSON Schema:\n${JSON.stringify(schema)}`);
  }
  return {
    system: instructions.length === 0 ? undefined : instructions.join("\n\n"),
    messages: [{ role: "user", text: renderer.text(prompt, "prompt") }],
    // Endpoints take only the schema of an object.
    schema: isRecord(schema) && schema.type === "object" ? schema : undefined,
  };
}

function checked(text: string, schema: JsonSchema): unknown {
  const result = compileSchema(schema)(jsonOfAnswer(text));
  if (!result.ok) throw invalidAnswer(`does not match the schema: ${result.problem}`);
  return result.value;
}

function invalidAnswer(fault: string): CallError {
  const message = `The model's answer ${fault}`;
  return new CallError({ class: "VALIDATION_ERROR", message, delivery: "unknown", transient: false });
}
