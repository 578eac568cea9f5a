import type { DocumentRef, JournalEvent, RunEvent, ValueRef } from "../model/events.js";
import type { StoredGrant } from "../model/grant.js";
import type { Pause } from "../model/pause.js";
import type { Health, RunStatus, RunSummary } from "../model/run.js";
import type { CallFiling } from "../model/tool-call.js";
import type { Clearance } from "../runtime/clearance.js";
import type { Lapse } from "../runtime/grants/held.js";
import type { CallIndex } from "./call-index.js";
import type { EvidenceStore } from "./evidence.js";
import type { JournalReader } from "./journal-reader.js";
import type { Pruner } from "./pruning.js";
import type { Exposures, Grants, Pauses, TallyChange, TallyQuestion, Totals } from "./rule-memory.js";
import type { Tables } from "./tables.js";

export interface RunKey {
  tenant: string;
  runId: string;
}

/** The right to append to one run. A takeover raises the epoch, which fences the earlier owner out. */
export interface Lease extends RunKey {
  epoch: number;
}

/** The end of a run's chain. A new run has position 0 and the hash `""`. */
export interface Head {
  position: number;
  hash: string;
}

/** What became of a posted request. */
export interface Answer {
  id: string;
  /** The error's code, if the owner refused it. */
  refusal?: string;
}

export interface Append {
  /** A new run is created with epoch 1, owned by this store. */
  lease: Lease;
  /** Where the writer believes that the chain ends. */
  after: Head;
  create?: {
    user: string;
    goalId?: string;
    secret: string;
    key?: string;
    requestDigest?: string;
    priority?: number;
    filing?: CallFiling;
    /** It only records a request that was denied before it had a plan, and is in no list of runs. */
    unplanned?: boolean;
  };
  events: readonly RunEvent[];
  /** Encoded values that the run has not stored yet. */
  values: readonly (readonly [ValueRef, string])[];
  /** Stored once for each tenant, however often they are sent. */
  documents: readonly (readonly [DocumentRef, string])[];
  summary: { status: RunStatus; health: Health; replans: number; pauseId?: string | undefined };
  /** With the intents of writes. Nothing is stored unless it allows them, which it is asked inside the commit. */
  clearance?: Omit<Clearance, "questions"> & { questions: readonly TallyQuestion[] };
  /** The grants that these events make. */
  grants?: readonly (StoredGrant & { grantee: string })[];
  tallies?: readonly TallyChange[];
  /** If these events amend the run: a digest of its input as they leave it. */
  amendedTo?: string | undefined;
  /** Resources that these events start or finish writing, as `LockRequest` names them. */
  written?: readonly string[];
  /** The requests that these events deal with. They stop waiting in the same commit, so none is applied twice. */
  answers?: readonly Answer[];
  /** The run has made progress, so it is not what ended its earlier owners. */
  acquits?: boolean;
  /** Its confirmations may be too long for one commit to index their answers. That is finished before this resolves. */
  isLong?: boolean;
  /** Stores nothing if any other request waits. With this a run cannot end, wait or sleep past one. */
  unlessRequested?: boolean;
  /**
   * Gives the run up in the same commit, with its pool units. Its locks go too, unless it only
   * sleeps until `wakeAt`: then they last until a lease's length after that.
   */
  release?: { wakeAt?: number };
  /** The run has never asked for a lock or a unit, so there is none to free. */
  holdsNothing?: boolean;
}

export type AppendResult =
  /** `hasRequests`: another process has posted something that the owner has not taken yet. */
  | { outcome: "stored"; head: Head; hasRequests: boolean }
  /** The epoch or the position was not the expected one. Nothing was stored. */
  | { outcome: "fenced" }
  /** With `unlessRequested`: a request waits. Nothing was stored, and the lease stands. */
  | { outcome: "requested" }
  /** The clearance was refused. Nothing was stored, and the lease stands. */
  | { outcome: "withheld"; pauses: readonly Pause[]; lapses: readonly Lapse[] }
  /** `create.key`, or its place in a series of calls, is already taken in this tenant. Nothing was stored. */
  | { outcome: "duplicate" };

/** A run without its events and values. */
export interface RunRecord {
  summary: RunSummary;
  head: Head;
  /** Absent once its values are erased. */
  secret?: string;
  /** Of the request that its start key stands for. Absent without a key, and for a run of an earlier format. */
  requestDigest?: string;
  /** Of its `CallFiling`. */
  tool?: string;
  /** Whether a live process holds its lease. */
  owned: boolean;
  wakeAt?: number;
  /** How many owners have been lost with the run in their hands, since an append last acquitted it. */
  deaths: number;
}

export interface StoredRun extends RunRecord {
  events: readonly JournalEvent[];
  values: ReadonlyMap<ValueRef, string>;
}

export type ClaimResult =
  | { outcome: "claimed"; lease: Lease }
  /** A live owner holds it. A process on this machine that has died is not live, whatever its lease says. */
  | { outcome: "owned"; owner: string }
  /** The run is no longer at the position given. */
  | { outcome: "moved" };

/** The runs that a process can drive. */
export interface Served {
  hasGoal(goalId: string): boolean;
  hasTenant(tenant: string): boolean;
}

export interface RunFilter {
  status?: RunStatus;
  goalId?: string;
  user?: string;
  limit?: number;
  /** From an earlier page's `next`. */
  cursor?: string;
}

/** All of these resources or none, in place of those that the run holds now. */
export interface LockRequest {
  lease: Lease;
  /** Digests under the tenant's secret: the store never sees a resource's name. */
  resources: readonly string[];
  /** The lowest write mark of the reads that the run relies on. */
  readSince: number;
  /** If it is refused, the run keeps what it holds, and does not wait. */
  ifFree?: boolean | undefined;
}

export type LockResult =
  /**
   * `changed`: those that another run may have written since `readSince`. No such write has a mark above `changedAt`.
   * `writeMark` is for the reads that follow.
   */
  | { granted: true; changed: readonly string[]; changedAt: number; writeMark: number }
  /** The run waits at `place`, and lower places go first. A run that has lost its lease has none. */
  | { granted: false; place?: number };

/** All of these units or none. Pools are shared by every tenant. */
export interface PoolRequest {
  lease: Lease;
  /** Distinguishes the run's own requests. */
  ticket: string;
  units: readonly { pool: string; units: number; capacity: number }[];
}

export type RecordStore = Pick<Store, "getRecord" | "listRecords" | "putRecord" | "deleteRecord">;

/** A small versioned JSON record, for state that belongs to no run. */
export interface StoredRecord<Body = unknown> {
  id: string;
  revision: number;
  body: Body;
}

/**
 * The journal and what goes with it. Every method is confined to the tenant that it is given.
 * One store is one owner: it renews the leases of all the runs that it holds.
 */
export interface Store {
  readonly calls: CallIndex;
  readonly evidence: EvidenceStore;
  readonly journal: JournalReader;
  readonly totals: Totals;
  readonly pauses: Pauses;
  readonly grants: Grants;
  readonly exposures: Exposures;
  readonly pruner: Pruner;
  readonly tables: Tables;

  /** Resolves once the events are on disk. Concurrent appends share a commit. Rejects with a `RumoError`. */
  append(append: Append): Promise<AppendResult>;
  /** Checks the chain, and rejects with `JOURNAL_CORRUPT` if it is broken. */
  load(run: RunKey): Promise<StoredRun | undefined>;
  record(run: RunKey): Promise<RunRecord | undefined>;
  /** Like `load`, but only the record of a run that must be read in pages. */
  loadIfShort(run: RunKey): Promise<StoredRun | RunRecord | undefined>;
  events(run: RunKey, afterPosition?: number): Promise<readonly JournalEvent[]>;
  /** As many of the next events as are quick to read. None only at the end. */
  pageOfEvents(run: RunKey, afterPosition: number): Promise<readonly JournalEvent[]>;
  /** The first page comes after `""`, and each other after the last digest of the one before. */
  pageOfValues(run: RunKey, after: ValueRef): Promise<readonly (readonly [ValueRef, string])[]>;
  /** Checks each against its digest. */
  documents(tenant: string, refs: readonly DocumentRef[]): Promise<ReadonlyMap<DocumentRef, string>>;
  summary(run: RunKey): Promise<RunSummary | undefined>;
  /** Those of these runs that are `RUNNING`. */
  running(tenant: string, runIds: readonly string[]): Promise<ReadonlySet<string>>;
  findByKey(tenant: string, key: string): Promise<string | undefined>;
  /** Newest first. */
  list(tenant: string, filter: RunFilter): Promise<{ runs: RunSummary[]; next?: string }>;

  /** Takes the run over, and frees the pool units of its earlier owner. */
  claim(run: RunKey, position: number): Promise<ClaimResult>;
  /** Gives a run up with nothing more to record. It does nothing if the lease is stale. */
  release(lease: Lease): Promise<void>;
  /** Renews these leases as needed. Returns the runs that were lost, and those with requests waiting. */
  heartbeat(leases: readonly Lease[]): Promise<{ lost: readonly string[]; withRequests: readonly string[] }>;
  /**
   * Across tenants: `RUNNING` runs with no live owner whose `wakeAt`, if any, has passed or that have requests,
   * and `PAUSED` ones since whose wait a pause was lifted.
   * Those that are not `served` are left out, and take no place from the others. So are calls of governed tools.
   */
  due(limit: number, served?: Served): Promise<readonly RunKey[]>;

  /**
   * Leaves a request (a cancel, a signal) for whoever owns the run now or next. Returns its id, or nothing
   * if the run is not `RUNNING`: nobody would come for it.
   */
  post(run: RunKey, body: string): Promise<string | undefined>;
  /** Those that wait, oldest first. */
  requests(run: RunKey): Promise<readonly { id: string; body: string }[]>;
  /** The code with which the owner refused a request, if it did. */
  refusalOf(run: RunKey, id: string): Promise<string | undefined>;

  /** Where the tenant's counter of writes stands. Taken before a read, it tells later which writes came after that. */
  writeMark(tenant: string): Promise<number>;
  /**
   * A request that is not granted holds nothing and keeps its place in a first-come queue, so that
   * there is no deadlock and no starvation; ask again until it is. What a run with no live owner
   * holds or awaits does not count. An empty list releases.
   */
  lock(request: LockRequest): Promise<LockResult>;
  /** Queued like `lock`. */
  takeUnits(request: PoolRequest): Promise<boolean>;
  returnUnits(lease: Lease, ticket: string): Promise<void>;
  /** Units held and awaited, by pool. */
  poolLoad(): Promise<ReadonlyMap<string, { held: number; queued: number }>>;
  /** Calls back when this process frees a lock or units, so that its waiters need not poll. Returns the way to stop. */
  onFreed(listener: () => void): () => void;

  /** For a backup: drops owners, locks, evidence and the memory of writes, and revokes grants. Returns every tenant's unfinished runs. */
  forgetThePresent(): Promise<readonly RunKey[]>;

  /** Keys digests that must match across one tenant's runs. Made on first use. */
  tenantSecret(tenant: string): Promise<string>;
  /** Erases the values, secret, requests and evidence of ended runs. Their chains still verify. Returns their ids. */
  erase(tenant: string, which: { runId?: string; user?: string; endedBefore?: number }): Promise<readonly string[]>;

  getRecord<Body>(tenant: string, kind: string, id: string): Promise<StoredRecord<Body> | undefined>;
  /** In order of id. */
  listRecords<Body>(tenant: string, kind: string): Promise<readonly StoredRecord<Body>[]>;
  /** With `ifRevision` (0 for "new"), it stores nothing and returns false unless that is the stored one. */
  putRecord(tenant: string, kind: string, id: string, body: unknown, ifRevision?: number): Promise<boolean>;
  deleteRecord(tenant: string, kind: string, id: string): Promise<void>;
  /**
   * Changes several records, all or none. Changes of one `scope` run one at a time, across processes.
   * As in `Tables.transaction`, `body` must await only the `records` given.
   */
  changeRecords<Result>(scope: string, body: (records: RecordStore) => Promise<Result>): Promise<Result>;

  close(): Promise<void>;
}
