import type { DocumentRef, ValueRef } from "../model/events.js";
import type { RunSummary } from "../model/run.js";
import type { Pruning } from "./pruning.js";
import type { Head } from "./store.js";

/** Where a run's chain stood after one event. */
export interface Link extends Head {
  /** The event's place in the whole journal. */
  sequence: number;
}

/** An event as it was stored, and unchecked. */
export interface EventRow extends Link {
  tenant: string;
  epoch: number;
  body: string;
  /** The positions of the events that share its row. Only the last has a stored hash, which vouches for all. */
  packedIn?: { first: number; last: number };
}

/** What a pruned run has in place of all its events but the last. */
export interface Remains {
  trail: readonly Link[];
  /** The cut-off of its pruning, if that is on record. */
  endedBefore: number | undefined;
}

/** `tombstones` counts the runs that name it. */
export type PruningOnRecord = Pruning & { tombstones: number };

/** A run exactly as stored, all from one moment. Nothing in it has been checked. */
export interface UncheckedRun {
  summary: RunSummary;
  head: Head;
  erased: boolean;
  /** It comes with the values. */
  secret?: string;
  events: readonly EventRow[];
  /** Empty unless they were asked for. */
  values: readonly { tenant: string; ref: ValueRef; body: string }[];
  pruned?: Remains | undefined;
}

/** Streams the journal for those who judge it. Without a tenant, it covers all of them. */
export interface JournalReader {
  /** Oldest first. `since` keeps the runs created from then on. */
  runs(filter: {
    tenant?: string;
    since?: number;
    until?: number;
    withValues?: boolean;
    withPruned?: boolean;
  }): AsyncIterable<UncheckedRun>;
  /** Oldest first. */
  prunings(tenant?: string): Promise<PruningOnRecord[]>;
  documents(tenant?: string): AsyncIterable<{ tenant: string; ref: DocumentRef; body: string }>;
  /** A `sequence` such that every event up to it is stored already, and every later event will be past it. */
  lastSequence(): Promise<number>;
  /** How many events belong to no stored run. */
  strayEvents(tenant?: string): Promise<number>;
}
