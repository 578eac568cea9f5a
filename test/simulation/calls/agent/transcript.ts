import type { JSONValue, ModelMessage, ToolResultPart } from "ai";
import type { Sighting } from "../oracles/records.js";
import type { Intent } from "./script.js";

/** A call and what the conversation holds for it. */
export interface Exchange extends Intent {
  id: string;
  output: ToolResultPart["output"];
  /** The ending that the output really reports. Rumo is not given this. */
  sighting?: Sighting | undefined;
}

/** Steps, each of the calls that were made together. */
export type Transcript = readonly (readonly Exchange[])[];

/** What frameworks put in place of the result of a call that was cut off. */
export const FILLERS: readonly ToolResultPart["output"][] = [
  { type: "error-text", value: "The call was interrupted." },
  { type: "text", value: "The call was cancelled: another message came in before it could be completed." },
  { type: "execution-denied" },
];

export function outputOf(value: unknown): ToolResultPart["output"] {
  return typeof value === "string" ? { type: "text", value } : { type: "json", value: (value ?? null) as JSONValue };
}

/** As a program has them once they have been saved and loaded. */
export function messagesOf(transcript: Transcript): ModelMessage[] {
  const named = ({ id, tool }: Exchange) => ({ toolCallId: id, toolName: tool });
  const steps = transcript.flatMap((step): ModelMessage[] => [
    {
      role: "assistant",
      content: step.map((each) => ({ type: "tool-call", ...named(each), input: { amount: each.amount } })),
    },
    { role: "tool", content: step.map((each) => ({ type: "tool-result", ...named(each), output: each.output })) },
  ]);
  return JSON.parse(JSON.stringify([{ role: "user", content: "Go on." }, ...steps]));
}
