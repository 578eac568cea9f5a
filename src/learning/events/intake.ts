import { isRecord } from "../../model/facts.js";
import { Redactor } from "../redaction/redactor.js";
import { redactText } from "../redaction/text.js";
import { BadEvent, ForeignEvent } from "./bad-event.js";
import { OPERATIONAL_EVENT_TYPES, TASK_OUTCOMES, type TaskEvent, type TaskOutcome } from "./event.js";
import type { TaskMemory } from "./memory.js";
import { readNumber } from "./number.js";
import { conform, payloadRecord } from "./payload.js";
import { type DateOrder, readTime } from "./time.js";

const LONGEST_ID = 512;
const LONGEST_DURATION_MS = 1e13;
/** PostgreSQL stores no NUL, and either database would change half of a surrogate pair. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;

const TYPES = new Map(OPERATIONAL_EVENT_TYPES.map((type) => [type as string, type]));
const OUTCOMES = new Map<string, TaskOutcome>([
  ...TASK_OUTCOMES.map((outcome) => [outcome, outcome] as const),
  ["SUCCEEDED", "SUCCESS"],
  ["COMPLETED", "SUCCESS"],
  ["OK", "SUCCESS"],
  ["PARTIAL", "PARTIAL_SUCCESS"],
  ["FAILURE", "FAILED"],
  ["ERROR", "FAILED"],
  ["CANCELED", "CANCELLED"],
]);

/** A value in a message, which may be logged. */
export function quoted(value: unknown): string {
  return JSON.stringify(redactText(String(value).slice(0, 200)).slice(0, 60));
}

/** The one way in: every event is checked and redacted here, whatever its source. */
export class Intake {
  dateOrder: DateOrder | undefined;
  /** The last value of each id field, and what it became. Neighbouring events mostly repeat them. */
  private readonly recent = new Map<string, { given: unknown; id: string | undefined }>();

  constructor(
    readonly tenant: string,
    readonly redactor: Redactor,
  ) {}

  static async open({ store, tenant }: TaskMemory, sensitiveNames?: ReadonlySet<string>): Promise<Intake> {
    return new Intake(tenant, new Redactor(await store.tenantSecret(tenant), sensitiveNames));
  }

  /** Throws a `BadEvent`. */
  admit(event: unknown): TaskEvent {
    if (!isRecord(event)) throw new BadEvent("it is not a JSON object");
    const tenant = idText("tenantId", event.tenantId);
    if (tenant !== undefined && tenant !== this.tenant) throw new ForeignEvent(tenant, this.tenant);
    const eventId = idText("eventId", event.eventId);
    if (eventId === undefined) throw new BadEvent("it has no eventId");
    const conversationId = this.id("conversationId", event.conversationId);
    const taskId = this.id("correlationId", event.correlationId) ?? conversationId;
    if (taskId === undefined) throw new BadEvent("it has neither a correlationId nor a conversationId");
    const type = typeOf(event.eventType);
    const payload = conform(type, this.redactor.record(payloadRecord(event.payload)));
    const outcome = outcomeOf(event.outcome);
    if (outcome === undefined && event.outcome) {
      Object.assign(payload, this.redactor.record({ outcome: event.outcome }));
    }
    return {
      eventId: this.redactor.identifier(eventId),
      taskId,
      at: this.timeOf(event.timestamp),
      type,
      userId: this.id("userId", event.userId),
      conversationId,
      operationId: this.id("operationId", event.operationId),
      intentId: nameOf("intentId", event.intentId),
      capabilityId: nameOf("capabilityId", event.capabilityId),
      durationMs: durationOf(event.durationMs),
      outcome,
      payload,
    };
  }

  private id(field: string, given: unknown): string | undefined {
    if (given === undefined) return undefined;
    const recent = this.recent.get(field);
    if (recent?.given === given) return recent.id;
    const text = idText(field, given);
    const id = text === undefined ? undefined : this.redactor.identifier(text);
    this.recent.set(field, { given, id });
    return id;
  }

  private timeOf(timestamp: unknown): number {
    if (timestamp === undefined || timestamp === null || timestamp === "") throw new BadEvent("it has no time");
    const isDate = timestamp instanceof Date && !Number.isNaN(timestamp.getTime());
    const at = readTime(isDate ? timestamp.toISOString() : String(timestamp), this.dateOrder);
    if (at === undefined) throw new BadEvent(`${quoted(timestamp)} is not a time; write it as 2026-03-25T14:30:00Z`);
    return at;
  }
}

function idText(field: string, given: unknown): string | undefined {
  if (given === undefined || given === null || given === "") return undefined;
  // A larger number has lost digits already, and might pass for another id.
  if (Number.isSafeInteger(given)) return String(given);
  if (typeof given === "string" && given.length <= LONGEST_ID && !UNSTORABLE.test(given)) return given;
  throw new BadEvent(`its ${field} must be a text of at most ${LONGEST_ID} characters, with no NUL`);
}

function nameOf(field: string, given: unknown): string | undefined {
  const text = idText(field, given);
  return text === undefined ? undefined : redactText(text);
}

function constantOf(value: unknown): string {
  return String(value).trim().toUpperCase().replace(/[ .-]/g, "_");
}

function typeOf(given: unknown): TaskEvent["type"] {
  if (typeof given !== "string" || given === "") throw new BadEvent("it has no eventType");
  const type = TYPES.get(given) ?? TYPES.get(constantOf(given));
  if (type === undefined) throw new BadEvent(`${quoted(given)} is not an eventType`);
  return type;
}

function outcomeOf(given: unknown): TaskOutcome | undefined {
  const name = isRecord(given) ? given.status : given;
  return typeof name === "string" ? OUTCOMES.get(constantOf(name)) : undefined;
}

function durationOf(given: unknown): number | undefined {
  if (given === undefined || given === null || given === "") return undefined;
  if (typeof given === "string" && /^(n\/?a|nan|null|none|-)$/i.test(given)) return undefined;
  const ms = typeof given === "string" ? readNumber(given) : given;
  if (typeof ms === "number" && ms >= 0 && ms <= LONGEST_DURATION_MS) return ms;
  throw new BadEvent(`its durationMs, ${quoted(given)}, is not clearly a number of zero or more; write it as 1250.5`);
}
