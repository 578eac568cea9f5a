import { isRecord } from "../../model/facts.js";
import { classifyError, errorClassNamed } from "./error-class.js";
import { type EventPayload, type OperationalEventType, RESOLUTIONS } from "./event.js";

type Reader = (value: unknown) => unknown;

const text: Reader = (value) => {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? value : undefined;
};
const upTo =
  (most: number): Reader =>
  (value) => {
    const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
    return typeof number === "number" && number >= 0 && number <= most ? number : undefined;
  };
const amount = upTo(Number.MAX_SAFE_INTEGER);
const flag: Reader = (value) => (typeof value === "boolean" ? value : undefined);
const oneOf =
  (choices: readonly string[]): Reader =>
  (value) =>
    typeof value === "string" ? choices.find((choice) => choice === value.toLowerCase()) : undefined;

const TEXTS = [
  ...["text", "phrase", "reference", "target", "resolvedBy", "selection", "semanticId", "domain", "interface"],
  ...["query", "error", "agentId", "planId"],
];

const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ...TEXTS.map((name) => [name, text] as const),
  ...["status", "cost", "modelCalls", "attempt", "expiresAt"].map((name) => [name, amount] as const),
  ...["found", "verification", "automatic", "untimed"].map((name) => [name, flag] as const),
  // Only what comes from the journal has one, and gets it afterwards.
  ["runId", () => undefined],
  ["confidence", upTo(1)],
  ["resolution", oneOf(RESOLUTIONS)],
  ["feedback", oneOf(["positive", "negative"])],
  ["errorClass", errorClassNamed],
  [
    "capabilityIds",
    (value) => (Array.isArray(value) && value.every((id) => typeof id === "string") ? value : undefined),
  ],
]);

/** Other names that senders give to the same fields. */
const ALIASES: ReadonlyMap<string, string> = new Map([
  ["message", "text"],
  ["utterance", "text"],
  ["page", "interface"],
  ["screen", "interface"],
  ["selectedEntity", "selection"],
  ["question", "query"],
  ["statusCode", "status"],
  ["errorCode", "errorClass"],
  ["errorType", "errorClass"],
  ["agent", "agentId"],
]);
const MODEL_FLAGS = new Set(["llm", "usedLlm", "usedLLM", "llmUsed"]);
const FAILURES: ReadonlySet<OperationalEventType> = new Set(["EXECUTION_FAILED", "UNDO_FAILED", "UI_COMMAND_FAILED"]);

/** A payload that is not an object is a field of one. */
export function payloadRecord(payload: unknown): Readonly<Record<string, unknown>> {
  if (isRecord(payload)) return payload;
  if (payload === undefined || payload === null) return {};
  return typeof payload === "string" ? { text: payload } : { value: payload };
}

/** Gives the fields that Rumo reads their names and types, in place. One of another type moves under `other`. */
export function conform(type: OperationalEventType, payload: Record<string, unknown>): EventPayload {
  if (FAILURES.has(type)) describeFailure(payload);
  for (const name of Object.keys(payload)) {
    const given = payload[name];
    if (given === true && MODEL_FLAGS.has(name)) payload.resolution ??= "llm";
    const field = ALIASES.get(name) ?? name;
    const read = READERS.get(field);
    if (read === undefined) continue;
    const value = read(given);
    if (field === name && value !== undefined) {
      payload[name] = value;
    } else if (field === name) {
      delete payload[name];
      if (given !== null && given !== "") payload.other = { ...payloadRecord(payload.other), [name]: given };
    } else if (value !== undefined && payload[field] === undefined) {
      delete payload[name];
      payload[field] = value;
    }
  }
  return payload;
}

function describeFailure(payload: Record<string, unknown>): void {
  const inner = isRecord(payload.error) ? payload.error : {};
  const codes = [payload.errorClass, payload.errorCode, payload.errorType, payload.code, inner.class, inner.code];
  const message = text(payload.error) ?? text(inner.message) ?? text(payload.message) ?? text(payload.text);
  const status = amount(payload.status ?? payload.statusCode ?? inner.status) as number | undefined;
  const words = [message, ...codes, payload.reason].filter((each) => typeof each === "string").join(" ");
  payload.errorClass = codes.map(errorClassNamed).find(Boolean) ?? classifyError(status, words);
  if (isRecord(payload.error)) payload.other = { ...payloadRecord(payload.other), error: payload.error };
  if (message === payload.message) delete payload.message;
  if (message !== undefined) payload.error = message;
}
