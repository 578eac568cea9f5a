import { isExactNumber } from "../../model/decimal.js";
import { isRecord } from "../../model/facts.js";
import { jsonText } from "../../model/json.js";
import type { TaskOutcome } from "../events/event.js";
import { readNumber } from "../events/number.js";
import { visibleText } from "../events/words.js";
import { ContentIds, contentId, type Entry } from "./entry.js";

/** One task of a tool-calling agent, as evaluation harnesses write it: `{ "calls": [{ "tool", "error" }], "reward" }`. */
type Trajectory = Record<string, unknown> & { calls: unknown[] };

export function isTrajectory(value: unknown): value is Trajectory {
  return isRecord(value) && value.eventType === undefined && Array.isArray(value.calls);
}

function outcomeOf(reward: unknown): TaskOutcome | undefined {
  const isNumeric = isExactNumber(reward) || typeof reward === "boolean";
  const value = isNumeric ? Number(reward) : typeof reward === "string" ? readNumber(reward, "point") : undefined;
  if (value === undefined) return undefined;
  if (value >= 1) return "SUCCESS";
  return value > 0 ? "PARTIAL_SUCCESS" : "FAILED";
}

/** A file that went through a spreadsheet has `false` as a text. */
function isFailure(error: unknown): boolean {
  return Boolean(error) && !(typeof error === "string" && /^(false|0|null|none)$/i.test(error));
}

/** What an id is made from, with each name and number as `write` gives it. */
function contentOf(trajectory: Trajectory, write: (value: unknown) => unknown): string {
  const { calls, reward } = trajectory;
  const summary = calls.map((call) => (isRecord(call) ? [write(call.tool ?? call.name), Boolean(call.error)] : []));
  const labels = labelsOf(trajectory).map(([name, value]) => [name, write(value)]);
  return jsonText([labels, String(write(reward)), summary.map(String)]);
}

function labelsOf({ calls, reward, tenantId, userId, ...rest }: Record<string, unknown>): [string, unknown][] {
  return Object.entries(rest).filter(([, value]) => typeof value !== "object" || isExactNumber(value));
}

/** Turns the trajectories of one file into events, all dated at its import. */
export class Trajectories {
  private readonly ids = new ContentIds();
  /** Version 0.1.0 rounded long numbers, and kept invisible characters. */
  private readonly formerIds = new ContentIds();
  private readonly now = new Date();

  /** An event for each call, and a last one with the outcome, so that a task with no call is a task too. */
  entriesOf(trajectory: Trajectory, line: number): Entry[] {
    const { calls, reward, tenantId, userId } = trajectory;
    const content = contentOf(trajectory, (value) => (typeof value === "string" ? visibleText(value) : value));
    const former = contentOf(trajectory, (value) => (isExactNumber(value) ? Number(value) : value));
    const correlationId = this.ids.next(content);
    const formerId = former === content ? undefined : this.formerIds.next(former);
    const common = { correlationId, tenantId, userId, timestamp: this.now };
    const entries = calls.map((call, index): Entry => {
      if (!isRecord(call)) return { line, event: call };
      const event = {
        ...common,
        eventId: contentId(`${correlationId}:${index}`),
        eventType: isFailure(call.error) ? "EXECUTION_FAILED" : "EXECUTION_SUCCEEDED",
        capabilityId: call.tool ?? call.name,
        durationMs: call.durationMs,
        payload: { untimed: true, error: typeof call.error === "boolean" ? undefined : call.error },
      };
      return { line, event, formerId: formerId && contentId(`${formerId}:${index}`) };
    });
    const payload = { ...Object.fromEntries(labelsOf(trajectory)), untimed: true };
    const ending = { eventId: correlationId, eventType: "RESPONSE_GENERATED", outcome: outcomeOf(reward), payload };
    return [...entries, { line, event: { ...common, ...ending }, formerId }];
  }
}
