import { isRecord } from "../../model/facts.js";
import type { Failure } from "../../model/failure.js";

/** In an error's text, it comes before what a server printed, which may quote any value. */
export const LAST_WORDS = ". The server printed: ";
const INVALID_PARAMS = -32602;
/** How the official TypeScript and Python servers begin their answer to arguments that fail the tool's schema. */
const REJECTED_ARGUMENTS = /^(MCP error -32602: )*(Input validation error|Invalid arguments for tool )/;
/** And their answer when the tool has run, and its result fails its schema. */
const REJECTED_RESULT = /Output validation error|Invalid structured content/;
/** Servers and clients give "invalid params" for a bad result too, after the tool has run. */
const ABOUT_THE_RESULT = /output|structured content|result/i;

export function textOfResult({ content }: { content?: unknown }): string {
  const blocks: unknown[] = Array.isArray(content) ? content : [];
  return blocks.flatMap((block) => (isRecord(block) && block.type === "text" ? [String(block.text)] : [])).join("\n");
}

/** Whether a thrown error is a server's rejection of a tool's arguments, before it ran the tool. */
export function rejectsArguments(error: unknown): boolean {
  if (!isRecord(error) || error.code !== INVALID_PARAMS) return false;
  const message = String(error.message);
  return REJECTED_ARGUMENTS.test(message) || !ABOUT_THE_RESULT.test(message);
}

/** What a result with `isError` says of a write. `isClosedWorld`: the tool has `openWorldHint: false`. */
export function answeredFailure(text: string, message: string, isClosedWorld: boolean): Failure {
  if (REJECTED_ARGUMENTS.test(text))
    return { class: "VALIDATION_ERROR", message, delivery: "refused", transient: false };
  const failure = { class: "BUSINESS_RULE", message, transient: false } as const;
  return isClosedWorld && !REJECTED_RESULT.test(text)
    ? { ...failure, delivery: "refused" }
    : { ...failure, delivery: "errored", details: { isError: true } };
}
