import { RumoError } from "../../model/diagnostic.js";
import type { RunEvent } from "../../model/events.js";
import type { Session } from "../../runtime/session.js";
import type { Append, Head, Lease, Store } from "../../store/store.js";
import { resourceDigest } from "../evidence/sources.js";

/** Another run already has the key that this one was started with. */
export class DuplicateKey extends Error {
  readonly runId: string;

  constructor(runId: string) {
    super(`The key belongs to run ${runId}.`);
    this.runId = runId;
  }
}

export function takenOver(runId: string): RumoError {
  return new RumoError(
    "conflict",
    "RUN_TAKEN_OVER",
    `Another process has taken run ${runId} over, so this one has stopped.`,
  );
}

export interface Place {
  lease: Lease;
  head: Head;
  /** Present until the run's first append. */
  create?: Append["create"];
  tenantSecret: string;
}

/** Appends one session's records to the journal, in order. */
export class Recorder {
  private readonly store: Store;
  private readonly session: Session;
  private readonly place: Place;

  constructor(store: Store, session: Session, place: Place) {
    this.store = store;
    this.session = session;
    this.place = { ...place };
  }

  get isStored(): boolean {
    return this.place.create === undefined;
  }

  get savedPosition(): number {
    return this.place.head.position;
  }

  /** Resolves once all that the session has recorded is on disk. Only one call may be under way. */
  async save(release: Append["release"]): Promise<{ events: readonly RunEvent[]; hasRequests: boolean }> {
    const { lease, head, create, tenantSecret } = this.place;
    const { status, health, replans } = this.session.state;
    const { events, values, documents, written } = this.session.takeRecords();
    const result = await this.store.append({
      lease,
      after: head,
      create,
      events,
      values,
      documents,
      summary: { status, health, replans },
      written: written.length > 0 ? [...new Set(written)].map((name) => resourceDigest(tenantSecret, name)) : undefined,
      release,
    });
    if (result.outcome === "duplicate") throw new DuplicateKey(result.runId);
    if (result.outcome === "fenced") throw takenOver(lease.runId);
    this.place.head = result.head;
    this.place.create = undefined;
    return { events, hasRequests: result.hasRequests };
  }
}
