import { isRecord } from "../../model/facts.js";
import type { Failure } from "../../model/failure.js";
import type { Model } from "./configuration.js";
import { quoted } from "./errors.js";
import { recordsIn } from "./exchange.js";

const WHOLE = /^(stop|stop_sequence|end_turn|eos|eos_token|complete|tool_calls?|tool_use|function_call|)$/i;
const CUT_OFF = /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/i;
const INTERRUPTED = /error|abort|malformed|pause_turn|insufficient_system_resource/i;
const REFUSED = /content_filter|refusal|safety|recitation|blocklist|prohibited|spii|sensitive/i;

/** An answer is whole only if it has neither. */
export interface Ending {
  /** It reached a limit of tokens. */
  truncated: boolean;
  /** It was filtered, refused or interrupted. Nothing of it may be used. */
  failure?: Failure;
}

/**
 * How an answer ended. `choice` is that of an OpenAI-compatible reply. The SDK's own verdict would not do: it takes
 * `pause_turn` for a whole answer, and so too a refusal that comes with tool calls.
 */
export function endingOf(model: Model, stated: string, choice: Record<string, unknown>): Ending {
  const failed = (what: string, detail: string, transient = false): Ending => {
    const message = `The model "${model.id}" ${what} (${quoted(model, detail)}), so its answer was not used`;
    const errorClass = transient ? "SYSTEM_ERROR" : "VALIDATION_ERROR";
    return { truncated: false, failure: { class: errorClass, message, delivery: "unknown", transient } };
  };
  const { refusal, content } = isRecord(choice.message) ? choice.message : {};
  const words = refusal || recordsIn(content).find(({ type }) => type === "refusal")?.refusal;
  if (typeof words === "string") return failed("refused", words);
  if (isRecord(choice.error)) return failed("was interrupted", String(choice.error.message ?? stated), true);

  // OpenRouter may say `stop` where the model's own provider did not.
  const reasons = [stated, String(choice.native_finish_reason ?? "")];
  for (const reason of reasons) {
    if (INTERRUPTED.test(reason)) return failed("was interrupted", reason, true);
    if (REFUSED.test(reason)) return failed("refused, or was filtered", reason);
  }
  if (reasons.some((reason) => CUT_OFF.test(reason))) return { truncated: true };
  return WHOLE.test(stated) ? { truncated: false } : failed("stopped for a reason that Rumo does not know", stated);
}
