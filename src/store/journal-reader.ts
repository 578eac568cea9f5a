import type { DocumentRef, ValueRef } from "../model/events.js";
import type { RunSummary } from "../model/run.js";
import type { Head } from "./store.js";

/** An event exactly as stored. */
export interface EventRow {
  /** Its place in the whole journal. */
  sequence: number;
  tenant: string;
  position: number;
  epoch: number;
  hash: string;
  body: string;
}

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
}

/** Streams the journal for those who judge it. Without a tenant, it covers all of them. */
export interface JournalReader {
  /** Oldest first. `since` keeps the runs created from then on. */
  runs(filter: { tenant?: string; since?: number; until?: number; withValues?: boolean }): AsyncIterable<UncheckedRun>;
  documents(tenant?: string): AsyncIterable<{ tenant: string; ref: DocumentRef; body: string }>;
  /** A `sequence` such that every event up to it is stored already, and every later event will be past it. */
  lastSequence(): Promise<number>;
  /** How many events belong to no stored run. */
  strayEvents(tenant?: string): Promise<number>;
}
