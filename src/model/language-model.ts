export const MODEL_PROVIDERS = ["openai-compatible", "anthropic"] as const;
export type ModelProvider = (typeof MODEL_PROVIDERS)[number];

/** `default` serves whatever names no other, but a judge or a reviewer is only ever one that was named as such. */
export const MODEL_ROLES = ["default", "planner", "judge", "executor", "reviewer"] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

/** A model as the catalog declares it. `model`, `url` and `apiKey` are templates, which may read `env`. */
export interface ModelEntry {
  id: string;
  provider: ModelProvider;
  /** Its name at the provider. */
  model: string;
  url?: string;
  apiKey?: string;
  roles: readonly ModelRole[];
  maxOutputTokens: number;
  /** The catalog gave `maxOutputTokens`, as opposed to leaving the default. */
  statesOutputLimit?: true;
  /** For a call that is no step. A step has its capability's. */
  timeoutMs: number;
  /** Whether the endpoint takes a JSON Schema. Answers are checked against it either way. */
  structuredOutput: boolean;
  /** For a million tokens. */
  price?: { input: number; output: number };
}

export const MODEL_DEFAULTS = { maxOutputTokens: 4096, timeoutMs: 120_000, structuredOutput: true } as const;
