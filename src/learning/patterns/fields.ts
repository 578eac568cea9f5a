import { isRecord } from "../../model/facts.js";
import type { TaskEvent } from "../events/event.js";

/** Other agents name their payloads' fields as they please. The first name that is present wins. */
export const NAMES = {
  message: [
    "text",
    "message",
    "utterance",
    "content",
    "input",
    "userMessage",
    "rawText",
    "prompt",
    "query",
    "mensagem",
    "texto",
    "value",
  ],
  question: [
    "question",
    "query",
    "pergunta",
    "text",
    "clarification",
    "message",
    "prompt",
    "reason",
    "field",
    "slot",
    "value",
  ],
  reference: ["reference", "expression", "ref", "mention", "referencia", "phrase", "term", "text"],
  intent: [
    "correctedIntent",
    "correctIntent",
    "resolvedIntent",
    "intentId",
    "intent",
    "correctedCapabilityId",
    "capabilityId",
    "capability",
  ],
  target: ["target", "entityId", "resolvedTo", "entity"],
  selection: ["selection", "selectedEntity", "selected"],
  element: ["semanticId", "elementId", "element", "field", "selector"],
  screen: ["interface", "page", "screen", "route", "view"],
  query: ["query", "question", "topic", "text"],
} as const;

const DEEPEST = 2;

function valueIn(data: unknown, names: readonly string[], type: string, depth = 0): unknown {
  if (!isRecord(data)) return undefined;
  for (const name of names) if (typeof data[name] === type && data[name] !== "") return data[name];
  if (depth === DEEPEST) return undefined;
  for (const key in data) {
    const found = valueIn(data[key], names, type, depth + 1);
    if (found !== undefined) return found;
  }
  return undefined;
}

export function textIn(event: TaskEvent | undefined, names: readonly string[]): string | undefined {
  return valueIn(event?.payload, names, "string") as string | undefined;
}

export function firstText(events: readonly TaskEvent[], names: readonly string[]): string | undefined {
  for (const event of events) {
    const text = textIn(event, names);
    if (text !== undefined) return text;
  }
  return undefined;
}

const MODEL = /^(llm|model|ai)\b/i;

export function usedModel({ payload }: TaskEvent): boolean {
  if (payload.resolution !== undefined) return payload.resolution === "llm" || (payload.modelCalls ?? 0) > 0;
  const means = valueIn(payload, ["resolver", "resolvedBy", "source", "method", "strategy", "via"], "string");
  return (
    MODEL.test(String(means)) ||
    valueIn(payload, ["usedLlm", "usedLLM", "llmUsed", "llm"], "boolean") === true ||
    Number(valueIn(payload, ["modelCalls", "llmCalls"], "number")) > 0
  );
}

const LOW_CONFIDENCE = 0.5;

export function foundLittle({ payload, outcome }: TaskEvent): boolean {
  const results = payload.results ?? payload.documents ?? payload.hits ?? payload.resultCount;
  return (
    outcome === "FAILED" ||
    payload.found === false ||
    payload.lowConfidence === true ||
    results === 0 ||
    (Array.isArray(results) && results.length === 0) ||
    Number(valueIn(payload, ["confidence", "score", "topScore", "relevance"], "number")) < LOW_CONFIDENCE
  );
}
