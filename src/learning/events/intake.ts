import { Decimal, isExactNumber } from "../../model/decimal.js";
import { isRecord } from "../../model/facts.js";
import { Redactor } from "../redaction/redactor.js";
import { redactText } from "../redaction/text.js";
import { BadEvent, ForeignEvent } from "./bad-event.js";
import { OPERATIONAL_EVENT_TYPES, TASK_OUTCOMES, type TaskEvent, type TaskOutcome } from "./event.js";
import type { TaskMemory } from "./memory.js";
import { type DecimalMark, isEitherWay, readNumber } from "./number.js";
import { conform, payloadRecord } from "./payload.js";
import { type DateOrder, type Instant, readInstant } from "./time.js";
import type { TimeReader } from "./time-format.js";
import { visibleText } from "./words.js";

const LONGEST_ID = 512;
const REMEMBERED_NAMES = 2000;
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

/** How `4.500` and `4,500` are read. `plain` is as a program writes: the first is 4.5, and the second is refused. */
export type Decimals = DecimalMark | "plain" | "unknown";

/** The one way in: every event is checked and redacted here, whatever its source. */
export class Intake {
  dateOrder: DateOrder | undefined;
  /** The only spelling of time that is taken, if one was named. */
  timeFormat: TimeReader | undefined;
  decimals: Decimals = "plain";
  /** The source is a file, so a refusal can name the option that would help. */
  isImport = false;
  /** The last value of each id field, and what it became. Neighbouring events mostly repeat them. */
  private readonly recent = new Map<string, { given: unknown; id: string | undefined }>();
  /** What each name of an intent or a capability became. There are few of them. */
  private readonly names = new Map<unknown, string>();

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
    const tenant = event.tenantId === this.tenant ? undefined : idText("tenantId", event.tenantId);
    if (tenant !== undefined && tenant !== this.tenant) throw new ForeignEvent(tenant, this.tenant);
    const eventId = idText("eventId", event.eventId);
    if (eventId === undefined) throw new BadEvent("it has no eventId");
    const conversationId = this.id("conversationId", event.conversationId, visibleId);
    const taskId = this.id("correlationId", event.correlationId, visibleId) ?? conversationId;
    if (taskId === undefined) throw new BadEvent("it has neither a correlationId nor a conversationId");
    const type = typeOf(event.eventType);
    const payload = conform(type, this.redactor.record(payloadRecord(event.payload)));
    const outcome = outcomeOf(event.outcome);
    if (outcome === undefined && event.outcome) {
      Object.assign(payload, this.redactor.record({ outcome: event.outcome }));
    }
    const { at, nanos } = this.timeOf(event.timestamp);
    return {
      eventId: this.redactor.identifier(eventId),
      taskId,
      at,
      nanos,
      type,
      userId: this.id("userId", event.userId),
      conversationId,
      operationId: this.id("operationId", event.operationId),
      intentId: this.name("intentId", event.intentId),
      capabilityId: this.name("capabilityId", event.capabilityId),
      durationMs: this.durationOf(event.durationMs),
      outcome,
      payload,
    };
  }

  private id(field: string, given: unknown, read = idText): string | undefined {
    if (given === undefined) return undefined;
    const recent = this.recent.get(field);
    if (recent?.given === given) return recent.id;
    const text = read(field, given);
    const id = text === undefined ? undefined : this.redactor.identifier(text);
    this.recent.set(field, { given, id });
    return id;
  }

  private name(field: string, given: unknown): string | undefined {
    if (given === undefined) return undefined;
    const known = this.names.get(given);
    if (known !== undefined) return known;
    const text = visibleId(field, given);
    if (text === undefined) return undefined;
    const name = redactText(text);
    if (this.names.size >= REMEMBERED_NAMES) this.names.clear();
    this.names.set(given, name);
    return name;
  }

  private timeOf(given: unknown): Instant {
    if (given === undefined || given === null || given === "") throw new BadEvent("it has no time");
    const isDate = given instanceof Date && !Number.isNaN(given.getTime());
    const text = isDate ? given.toISOString() : String(given);
    const instant = isDate || this.timeFormat === undefined ? readInstant(text, this.dateOrder) : this.timeFormat(text);
    if (instant !== undefined) return instant;
    if (this.timeFormat !== undefined) throw new BadEvent(`${quoted(given)} is not a time in the --time-format given`);
    const option = this.isImport ? ", or give its spelling with --time-format" : "";
    throw new BadEvent(`${quoted(given)} is not a time; write it as 2026-03-25T14:30:00Z${option}`);
  }

  private durationOf(given: unknown): number | undefined {
    if (given === undefined || given === null) return undefined;
    let ms = isExactNumber(given) ? Number(given) : undefined;
    if (typeof given === "string") {
      const text = visibleText(given);
      if (/^(n\/?a|nan|null|none|-|)$/i.test(text)) return undefined;
      ms = readNumber(text, this.markFor(text));
      if (ms === undefined && isEitherWay(text)) {
        const ways = `${readNumber(text, "point")} or ${readNumber(text, "comma")}`;
        const fix = this.isImport ? "say which with --decimal point or --decimal comma" : "send it as a number";
        throw new BadEvent(`its durationMs, ${quoted(given)}, could be ${ways}; ${fix}`);
      }
    }
    if (ms !== undefined && ms >= 0 && ms <= LONGEST_DURATION_MS) return ms;
    throw new BadEvent(`its durationMs, ${quoted(given)}, is not clearly a number of zero or more; write it as 1250.5`);
  }

  private markFor(text: string): DecimalMark | undefined {
    if (this.decimals === "plain") return text.includes(",") ? undefined : "point";
    return this.decimals === "unknown" ? undefined : this.decimals;
  }
}

function idText(field: string, given: unknown): string | undefined {
  if (given === undefined || given === null || given === "") return undefined;
  // A larger number has lost digits already, and might pass for another id.
  if (Number.isSafeInteger(given)) return String(given);
  const text = typeof given === "bigint" || given instanceof Decimal ? String(given) : given;
  if (typeof text === "string" && text.length <= LONGEST_ID && !UNSTORABLE.test(text)) return text;
  throw new BadEvent(`its ${field} must be a text of at most ${LONGEST_ID} characters, with no NUL`);
}

/** Not for a user or a tenant: rights and erasure go by their exact ids. */
function visibleId(field: string, given: unknown): string | undefined {
  return idText(field, typeof given === "string" ? visibleText(given) : given);
}

function constantOf(value: unknown): string {
  return visibleText(String(value)).toUpperCase().replace(/[ .-]/g, "_");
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
