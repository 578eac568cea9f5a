import type { CapabilityDefinition } from "../catalog/definition.js";
import { RumoError } from "../model/diagnostic.js";
import { sha256 } from "../model/digest.js";
import { isRecord, TOOL_RESULT_FACT } from "../model/facts.js";
import { suggestion } from "../model/nearest.js";
import type { PolicyEngine } from "../policy/decision.js";

/** The one fact that a tool takes, and the one that it provides. */
export const INPUT_FACT = "input";
export const RESULT_FACT = TOOL_RESULT_FACT;

const SETTINGS = [
  "effect",
  "risk",
  "domain",
  "summary",
  "resource",
  "context",
  "idempotent",
  "timeoutMs",
  "retry",
  "uses",
] as const;
/** A tool had no time limit before it was governed, and a write that meets one is left in doubt. */
const DEFAULT_TIMEOUT_MS = 300_000;

/** Fields of a capability. Their expressions and templates read the tool's input as `facts.input`. */
export type ToolSettings = Pick<CapabilityDefinition, (typeof SETTINGS)[number]> & { verify?: false };

/** The capability that stands for a tool, without its handler. Its version pins the tool's code. */
export function capabilityOfTool(name: string, execute: unknown, settings: ToolSettings = {}): CapabilityDefinition {
  const known = [...SETTINGS, "verify"];
  const unknown = Object.keys(settings).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new RumoError(
      "invalid",
      "INVALID_OPTION",
      `"${unknown}" is not a setting of a tool. ${suggestion(unknown, known)}`,
    );
  }
  return {
    ...settings,
    id: name,
    version: sha256(String(execute)).slice(0, 16),
    effect: settings.effect ?? "write",
    timeoutMs: settings.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    requires: [INPUT_FACT],
    provides: [RESULT_FACT],
    context: { ...settings.context, input: `facts.${INPUT_FACT}` },
  };
}

/**
 * Cedar has no fractions, and rounding one silently could make a rule miss. So a tool's input is also
 * offered rounded each way, as `context.ceil` and `context.floor`, and the rule says which it means.
 */
export function withRoundedInput(policy: PolicyEngine): PolicyEngine {
  return {
    decide(question) {
      if (question.capability.provides[0] !== RESULT_FACT) return policy.decide(question);
      const { context } = question;
      const rounded = { ceil: mapNumbers(context.input, Math.ceil), floor: mapNumbers(context.input, Math.floor) };
      return policy.decide({ ...question, context: { ...rounded, ...context } });
    },
  };
}

function mapNumbers(value: unknown, round: (figure: number) => number): unknown {
  if (typeof value === "number") return round(value);
  if (Array.isArray(value)) return value.map((element) => mapNumbers(element, round));
  if (!isRecord(value) || Object.prototype.toString.call(value) !== "[object Object]") return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapNumbers(field, round)]));
}
