import type { RunEvent } from "../../model/events.js";
import type { Session } from "../../runtime/session.js";
import type { Track } from "../../runtime/state/track.js";
import type { Drifts } from "./drift.js";
import type { Outcome } from "./report.js";
import type { Worlds } from "./worlds.js";

/** What the tried catalog makes of a run so far. */
export interface Hindsight {
  /** By step: what it has against the reads that were made. */
  barredReads: ReadonlyMap<string, Outcome>;
  /** By track and capability: the reads that failed or were denied, and whether they surely would again. */
  failedReads: ReadonlyMap<Track, ReadonlyMap<string, boolean>>;
  drifts: Drifts;
}

/** A run as it stood just before one of its events, under the tried catalog. */
export interface Scene extends Hindsight {
  /** Nothing is ever emitted in it. */
  session: Session;
  worlds: Worlds;
  event: RunEvent;
  erased: boolean;
  /** Whether the run has a decision, at any time, on something other than a read. */
  namesWrites: boolean;
  /** A person asked, and the store shows that no agent of theirs was ever given an untrusted result. */
  neverExposed: boolean;
}
