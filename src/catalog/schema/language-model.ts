import { MODEL_DEFAULTS, MODEL_PROVIDERS, MODEL_ROLES, type ModelEntry } from "../../model/language-model.js";
import { address } from "./handlers/http.js";
import { amount, choice, complain, flag, object, oneOrMany, positiveCount, text, timerMs } from "./primitives.js";

export const modelSchema = object({
  id: text.describe("Its unique name."),
  provider: choice(MODEL_PROVIDERS).describe("Default openai-compatible.").optional(),
  model: text.describe("Its name at the provider. A template."),
  url: address.describe("The base URL, such as http://localhost:11434/v1. Anthropic has a default.").optional(),
  apiKey: text.describe('A template that reads the environment: "${env.NAME}".').optional(),
  roles: oneOrMany(choice(MODEL_ROLES)).describe("What it is used for. Each role has one model.").optional(),
  maxOutputTokens: positiveCount.describe("The longest answer. Default 4096.").optional(),
  timeoutMs: timerMs.positive().describe("For planning and judging. Default 120000.").optional(),
  structuredOutput: flag.describe("Whether the endpoint takes a JSON Schema. Default true.").optional(),
  price: object({ input: amount, output: amount }).describe("The cost of a million tokens.").optional(),
}).transform((entry, context): ModelEntry => {
  const provider = entry.provider ?? "openai-compatible";
  if (provider === "openai-compatible" && entry.url === undefined) {
    complain(context, "needs `url`", { code: "MISSING_KEY", hint: "Give its base URL, or set `provider: anthropic`." });
  }
  return {
    ...entry,
    provider,
    roles: entry.roles ?? [],
    maxOutputTokens: entry.maxOutputTokens ?? MODEL_DEFAULTS.maxOutputTokens,
    ...(entry.maxOutputTokens !== undefined && { statesOutputLimit: true }),
    timeoutMs: entry.timeoutMs ?? MODEL_DEFAULTS.timeoutMs,
    structuredOutput: entry.structuredOutput ?? MODEL_DEFAULTS.structuredOutput,
  };
});
