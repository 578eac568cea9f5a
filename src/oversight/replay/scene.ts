import type { RunEvent } from "../../model/events.js";
import type { Session } from "../../runtime/session.js";
import type { Outcome } from "./report.js";
import type { Worlds } from "./worlds.js";

/** A run as it stood just before one of its events, under the tried catalog. */
export interface Scene {
  /** Nothing is ever emitted in it. */
  session: Session;
  worlds: Worlds;
  event: RunEvent;
  erased: boolean;
  /** By step: what the tried catalog has against the reads made so far. */
  barredReads: ReadonlyMap<string, Outcome>;
}
