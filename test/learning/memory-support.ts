import { join } from "node:path";
import type { AgentOperationalEvent, OperationalEventType, Rumo } from "../../src/index.js";
import { tempProject } from "../support/cli.js";

export const T0 = Date.UTC(2026, 2, 2, 12);
export const DAY = 86_400_000;

export type Step = OperationalEventType | [OperationalEventType, Partial<AgentOperationalEvent>];

/** One task's events, a second apart. */
export function task(id: string, steps: readonly Step[], common: object = {}, at = T0): AgentOperationalEvent[] {
  return steps.map((step, index) => {
    const [eventType, fields] = typeof step === "string" ? [step, {}] : step;
    const timestamp = new Date(at + index * 1000).toISOString();
    return { eventId: `${id}-${index}`, timestamp, conversationId: id, userId: "ana", eventType, ...common, ...fields };
  });
}

export const said = (text: string, more: object = {}): Step => ["MESSAGE_RECEIVED", { payload: { text, ...more } }];
export const ok = (capabilityId: string, durationMs?: number): Step => [
  "EXECUTION_SUCCEEDED",
  { capabilityId, durationMs },
];
export const failed = (capabilityId: string, payload?: unknown): Step => [
  "EXECUTION_FAILED",
  { capabilityId, payload },
];

export function fileOf(content: string, name = "log"): string {
  return join(tempProject({ [name]: content }), name);
}

export function jsonLines(events: readonly unknown[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join("");
}

export async function exported(rumo: Rumo, options?: Parameters<Rumo["learn"]["export"]>[0]): Promise<string> {
  let text = "";
  for await (const piece of rumo.learn.export(options)) text += piece;
  return text;
}
