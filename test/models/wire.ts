import type { Turn } from "../support/scripted-model.js";

/** In a reply, `"#123"` stands for the number 123, which a test could not write without rounding it. */
export const reply = (json: unknown, status = 200, headers = {}): Turn => ({
  http: {
    status,
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(json).replace(/"#([\d.]+)"/g, "$1"),
  },
});

export const openAi = (message: object | undefined, finish_reason: unknown = "stop", more = {}): Turn =>
  reply({ choices: [{ message, finish_reason, ...more }], usage: { prompt_tokens: 10, completion_tokens: 5 } });

export const anthropic = (content: object[], stop_reason = "end_turn"): Turn =>
  reply({ type: "message", content, stop_reason, usage: { input_tokens: 10, output_tokens: 5 } });

export const refusing = (message: string, status = 400): Turn => reply({ error: { message } }, status);

export const ANTHROPIC = { RUMO_MODEL_PROVIDER: "anthropic", RUMO_MODEL_KEY: "sk-secret" };
export const ID = "1234567890123456789";
export const AMOUNT = "0.12345678901234567891";
