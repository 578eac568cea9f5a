import { type ScriptedCall, type ScriptedModel, startScriptedModel } from "../support/scripted-model.js";
import type { Reply, Transfer } from "./way-in.js";

interface ChatMessage {
  role: string;
  content: string | { text: string }[] | null;
}

/** A prompt for the model below: for each step, the calls that it makes together. */
export function promptFor(...steps: readonly ScriptedCall[][]): string {
  return JSON.stringify(steps);
}

export function transferPrompt(input: Transfer): string {
  return promptFor([{ name: "transfer", input }]);
}

/** It makes the calls that the latest prompt lists, and then says what the tools gave it, as a JSON list of texts. */
export function startObedientModel(): Promise<ScriptedModel> {
  return startScriptedModel(({ json }) => {
    const { messages } = json as { messages: ChatMessage[] };
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
    const steps: ScriptedCall[][] = JSON.parse(textOf(turn[0]));
    const toolCalls = steps[turn.filter(({ role }) => role === "assistant").length];
    return toolCalls ? { toolCalls } : JSON.stringify(turn.filter(({ role }) => role === "tool").map(textOf));
  });
}

function textOf({ content }: ChatMessage): string {
  return Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? "");
}

/** What the model says that it was given, each as data if it is JSON. */
export function toldIn(finalText: unknown): Reply["told"][] {
  return JSON.parse(String(finalText)).map((text: string) => (/^[[{]/.test(text) ? JSON.parse(text) : text));
}
