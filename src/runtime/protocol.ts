import type { Call } from "../model/call.js";
import type { RunEvent, ValueRef } from "../model/events.js";
import type { CallOutcome, Failure, Usage } from "../model/failure.js";
import type { StoredGrant } from "../model/grant.js";
import type { Pause } from "../model/pause.js";
import type { PlanningRequest, PlanningResult } from "../model/planning.js";
import type { Claim, TotalQuestion, TotalStanding } from "../model/total.js";
import type { Document } from "./documents.js";
import type { Lapse } from "./grants/held.js";

/** Pairs a command with its answer. Tickets mean nothing outside one session. */
export type Ticket = number;

/** The planning request for the rest of a track. A plan from elsewhere has no goal. */
export type RemainderRequest = Omit<PlanningRequest, "goalId" | "conditions"> & { goalId: string | undefined };

/** Work that the machine asks of its engine. */
export type Command =
  /** A write may be sent only once every event so far is on disk. */
  | { type: "call"; ticket: Ticket; call: Call }
  | { type: "findEvidence"; ticket: Ticket; stepId: string; fact: string; source: string }
  | { type: "replan"; ticket: Ticket; request: RemainderRequest; item: number | undefined }
  /**
   * `readSince` is the lowest write mark of the reads that the writes rest on. A run that waits gives up the locks that it
   * has. With `ifFree` it keeps them, and is answered `lockBusy` instead.
   */
  | { type: "lock"; ticket: Ticket; resources: readonly string[]; readSince: number; ifFree?: boolean }
  | { type: "takeUnits"; ticket: Ticket; units: Readonly<Record<string, number>> }
  /** It must see the `counts` of all the records so far. */
  | { type: "recall"; ticket: Ticket; questions: readonly TotalQuestion[] }
  /** Answer once all the records so far are stored, and the rest of the process has had a turn. */
  | { type: "giveWay"; ticket: Ticket }
  /** The answer is no longer wanted, and units taken under the ticket go back. Never sent for a write. */
  | { type: "drop"; ticket: Ticket };

/** What the engine tells the machine. */
export type Input =
  | { type: "called"; ticket: Ticket; outcomes: readonly CallOutcome[] }
  /** The engine did not send this write after all. With `pauses`, the tenant's, its clearance was refused. */
  | { type: "heldBack"; ticket: Ticket; pauses?: readonly Pause[]; lapses?: readonly Lapse[] }
  | { type: "recalled"; ticket: Ticket; standings: readonly TotalStanding[] }
  | { type: "evidence"; ticket: Ticket; found: { value: unknown; observedAt: number; untrusted: boolean } | undefined }
  | { type: "replanned"; ticket: Ticket; planning: PlanningResult | undefined; usage?: Usage }
  | { type: "locked"; ticket: Ticket; changed: readonly string[]; changedAt?: number; writeMark?: number }
  | { type: "lockBusy" | "unitsTaken" | "gaveWay"; ticket: Ticket };

/** The answer to a handler whose receipt came too late, or could not be stored. */
export const RECEIPT_NOT_RECORDED: Failure = {
  class: "SYSTEM_ERROR",
  message: "Its receipt could not be recorded, so it was rolled back",
  delivery: "unsent",
  transient: true,
};

/** What must reach the journal, in one commit. */
export interface Records {
  events: RunEvent[];
  values: [ValueRef, string][];
  documents: Document[];
  /** Resources that these events start or finish writing. */
  written: string[];
  /** In order. */
  counts: Count[];
  /** Those that these events make. */
  grants: StoredGrant[];
}

/** A write goes into its totals, or with no `claims` comes off them. */
export interface Count {
  stepId: string;
  at: number;
  claims: readonly Claim[];
  /** The value that holds those claims. */
  ref: ValueRef;
}
