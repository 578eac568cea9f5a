import type { OperationalEventType } from "../events/event.js";
import { isBlank, plainWords, visibleText } from "../events/words.js";

const ROUNDED = /^\d[.,]\d{1,14}E\+\d\d$/;

/** A row of an event log: in this case, this activity happened at this time. */
export class Activity {
  constructor(
    readonly fields: {
      case?: string;
      activity?: string;
      time?: string;
      lifecycle?: string;
      user?: string;
      id?: string;
      tenant?: string;
      durationMs?: string;
    },
  ) {}

  get problem(): string | undefined {
    const missing = (["case", "activity", "time"] as const).find((name) => isBlank(this.fields[name] ?? ""));
    if (missing !== undefined) return `it has no ${missing}`;
    if (!ROUNDED.test(this.fields.case ?? "")) return undefined;
    return `its case, "${this.fields.case}", was rounded by a spreadsheet and may stand for many; export that column as text`;
  }

  /** Its id is set later, from its time once that has been read. */
  toEvent(): Record<string, unknown> {
    const { fields } = this;
    const eventType = typeOf(fields.lifecycle && visibleText(fields.lifecycle));
    return {
      eventId: "pending",
      correlationId: fields.case,
      timestamp: fields.time,
      tenantId: fields.tenant,
      userId: fields.user,
      capabilityId: fields.activity,
      durationMs: fields.durationMs,
      eventType,
      payload: eventType === "ACTIVITY_NOTED" ? { lifecycle: fields.lifecycle } : undefined,
    };
  }
}

const STARTS = /^(start|started|begin|inicio|iniciado)$/;
const FAILURES = /^(ate abort|pi abort|abort|aborted|fail|failed|failure|error|erro|falha)$/;
const PAUSES = /^(schedule|assign|reassign|suspend|resume|withdraw|autoskip|manualskip)$/;

export function typeOf(lifecycle: string | undefined): OperationalEventType {
  if (!lifecycle || lifecycle === "complete") return "EXECUTION_SUCCEEDED";
  const words = plainWords(lifecycle);
  if (STARTS.test(words)) return "EXECUTION_STARTED";
  if (FAILURES.test(words)) return "EXECUTION_FAILED";
  return PAUSES.test(words) ? "ACTIVITY_NOTED" : "EXECUTION_SUCCEEDED";
}

/** Names of columns or attributes, for a log that does not use the usual ones. */
export interface LogColumns {
  case?: string;
  activity?: string;
  time?: string;
}
