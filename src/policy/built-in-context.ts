import type { PolicyQuestion } from "./decision.js";

type Reader = (question: PolicyQuestion) => string | number | boolean;

/** The keys of Cedar's context that Rumo sets. A capability's own `context` cannot replace them. */
export const BUILT_IN_CONTEXT: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ["effect", (question) => question.capability.effect],
  ["risk", (question) => question.capability.risk],
  ["domain", (question) => question.capability.domain ?? ""],
  ["agent", (question) => question.agentId ?? ""],
  ["records", (question) => question.records],
  ["reusedEvidence", (question) => question.reusedEvidence],
  ["untrusted", (question) => question.untrusted],
]);
