import type { FactRefs, ValueRef } from "../../model/events.js";
import type { ErrorClass } from "../../model/failure.js";
import type { FirstSending } from "./key-age.js";

/** Stands for every empty list of a run's state, since each would take room of its own. */
export const NONE: readonly never[] = [];

/** One value of one fact. Its step says where it came from, and its track which item it belongs to. */
export interface FactInstance {
  name: string;
  /** Absent when the fact simply holds. */
  ref: ValueRef | undefined;
  revision: number;
  untrusted: boolean;
  /** The capability behind it that read only part of a list. */
  firstPageOf?: string | undefined;
  /** Its earlier values, back to the last change that was not made by time alone. */
  sameButForTime?: readonly (ValueRef | undefined)[];
}

/** The receipt of a write's latest call, for as long as it may yet have to say what became of that call. */
export interface Receipt {
  ref: ValueRef;
  /** How the step completes if the write took effect. */
  completion: { outputs: FactRefs; untrusted?: boolean | undefined };
  /** The inquiries that have brought no answer. */
  inquiries: number;
  /** Rumo's own process died during the call. */
  crashed?: boolean | undefined;
}

/** What a step's calls have left. It is plain data that no scan of a whole run reads, so it can be packed away. */
export class StepRecord {
  /** Calls since it was last given a fresh start. */
  attempts = 0;
  /** A denial of it is on the record, since it was last planned. */
  wasDenied = false;
  /** What its latest call took. */
  used: FactRefs = NONE;
  resources: readonly ValueRef[] = NONE;
  policies: readonly string[] = NONE;
  startedAt: number | undefined = undefined;
  endedAt: number | undefined = undefined;
  outputs: readonly FactInstance[] = NONE;
  revision = 0;
  completedBy: "call" | "evidence" | "verification" | "receipt" | "review" | "answer" | undefined = undefined;
  error: { class: ErrorClass; message: ValueRef; details?: ValueRef | undefined } | undefined = undefined;
  /** When its value was really read, and the count of waits and journal position at which that was last accepted. */
  observedAt = 0;
  checkedAfterWaits = 0;
  checkedAtPosition = 0;
  /** The store's count of writes before its latest call, and before the call that gave its value. */
  markAtStart: number | undefined = undefined;
  markOfValue: number | undefined = undefined;
  /** The call that gave the values which it had when it was reopened. */
  earlierCall: { used: FactRefs; endedAt: number } | undefined = undefined;
  pollingSince: number | undefined = undefined;
  /** A value: how it was shown when it was last sent. */
  shown: ValueRef | undefined = undefined;
  /** The reviewer who last had it sent again. */
  retriedBy: string | undefined = undefined;
  idempotencyKey: string | undefined = undefined;
  firstSending: FirstSending | undefined = undefined;
  /** When it last went into its totals, and the value that holds its `TotalUse`s. */
  counted: { at: number; uses: ValueRef } | undefined = undefined;
  /** Its latest call could not take effect without a receipt. */
  needsReceipt = false;
  receipt: Receipt | undefined = undefined;
  /** The digest of its capability when it was last sent, and the compensation that this named. */
  sentUnder: { pin: string | undefined; compensation: string | undefined } | undefined = undefined;
  /** The journal position at which it first counted as applied. A failed check does not move it. */
  appliedAtPosition: number | undefined = undefined;
  /** If it was sent with an approval: the digest that its compensation had, and who approved. Nothing voids this. */
  approvedUndo: { pin: string | undefined; confirmations: readonly string[] } | undefined = undefined;
  dryRun: { key: string; ok: boolean; result: ValueRef } | undefined = undefined;
}

export function packRecord(record: StepRecord): string {
  return JSON.stringify(Object.values(record));
}

const FIELDS = Object.keys(new StepRecord());

export function unpackRecord(text: string): StepRecord {
  const record = new StepRecord();
  const values = JSON.parse(text) as unknown[];
  for (let index = 0; index < values.length; index++) {
    if (values[index] !== null) Reflect.set(record, FIELDS[index] as string, values[index]);
  }
  for (const output of record.outputs) {
    if (output.sameButForTime !== undefined)
      output.sameButForTime = output.sameButForTime.map((ref) => ref ?? undefined);
  }
  return record;
}
