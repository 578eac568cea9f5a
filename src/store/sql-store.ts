import type { DocumentRef, JournalEvent, ValueRef } from "../model/events.js";
import type { RunSummary } from "../model/run.js";
import type { CallIndex } from "./call-index.js";
import type { EvidenceStore } from "./evidence.js";
import type { JournalReader } from "./journal-reader.js";
import { Lapses } from "./lapses.js";
import { finishIndexingAnswers, kindOfAnswer } from "./operations/answers.js";
import { seal, storeAppend } from "./operations/append.js";
import { callIndexOn } from "./operations/calls.js";
import { ERASE_BATCH, type EraseFilter, eraseRuns } from "./operations/erase.js";
import { findEvidence, pruneEvidence, putEvidence } from "./operations/evidence.js";
import { exposuresOn } from "./operations/exposures.js";
import { grantsOn } from "./operations/grants.js";
import { journalReaderOn } from "./operations/journal-reader.js";
import { lockResources } from "./operations/locks.js";
import type { OpenedStore } from "./operations/opened-store.js";
import { claimRun, dueRuns, giveUp, ownRuns, releaseRun, renewLeases } from "./operations/ownership.js";
import { loadIfShort, pageOfEvents, pageOfValues, readRecord } from "./operations/pages.js";
import { pauseScope, pausesOn } from "./operations/pauses.js";
import { POOL_SCOPE, poolLoad, returnUnits, takeUnits } from "./operations/pools.js";
import { prunerOn } from "./operations/prune.js";
import { deleteRecord, getRecord, listRecords, putRecord, recordsOn, tenantSecret } from "./operations/records.js";
import { postRequest, readRequests, refusalOf } from "./operations/requests.js";
import { forgetOldWrites, resourceScope, withdrawEvidence, writeCounter } from "./operations/resource-writes.js";
import { forgetThePresent } from "./operations/restore.js";
import {
  findByKey,
  findRun,
  listRuns,
  loadRun,
  readDocuments,
  readEvents,
  runningAmong,
  summaryOf,
} from "./operations/runs.js";
import { totalsOn } from "./operations/totals.js";
import type { Owner } from "./owner.js";
import type { Pruner } from "./pruning.js";
import type { Exposures, Grants, Pauses, Totals } from "./rule-memory.js";
import type { Driver, Job } from "./sql/driver.js";
import { tablesOn } from "./sql/tables.js";
import type {
  Append,
  AppendResult,
  ClaimResult,
  Lease,
  LockRequest,
  LockResult,
  PoolRequest,
  RecordStore,
  RunFilter,
  RunKey,
  RunRecord,
  Served,
  Store,
  StoredRecord,
  StoredRun,
} from "./store.js";
import { StoredDocuments } from "./stored-documents.js";
import type { Tables } from "./tables.js";

const PRUNE_EVERY_MS = 600_000;
const REMEMBERED_TENANTS = 10_000;

/** The store on either database: it says which operations must be durable, and which must not overlap. */
export class SqlStore implements Store {
  readonly calls: CallIndex;
  readonly journal: JournalReader;
  readonly totals: Totals;
  readonly pauses: Pauses;
  readonly grants: Grants;
  readonly exposures: Exposures;
  readonly pruner: Pruner;
  readonly tables: Tables;
  readonly evidence: EvidenceStore = {
    put: (tenant, evidence) => {
      this.pruneNowAndThen();
      return this.fleeting(() => putEvidence(tenant, evidence), resourceScope(tenant));
    },
    find: (tenant, query) => this.driver.read(() => findEvidence(tenant, query)),
    withdraw: (tenant, tag, unlessDigest) =>
      this.durable(() => withdrawEvidence(tenant, tag, unlessDigest), resourceScope(tenant)),
    prune: () => this.fleeting(pruneEvidence),
  };

  private readonly opened: OpenedStore;
  private readonly freedListeners = new Set<() => void>();
  private readonly secrets = new Map<string, string>();
  private announcing = false;
  private hasOwned = false;
  private prunedAt = 0;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly driver: Driver,
    owner: Owner,
  ) {
    this.journal = journalReaderOn(driver);
    this.totals = totalsOn(driver);
    this.pauses = pausesOn(driver);
    this.grants = grantsOn(driver);
    this.exposures = exposuresOn(driver);
    this.pruner = prunerOn(driver);
    this.tables = tablesOn(driver);
    this.opened = {
      owner,
      lapses: new Lapses(owner.leaseMs),
      storedDocuments: new StoredDocuments(),
      announceFreed: () => this.announceFreed(),
    };
    this.calls = callIndexOn(driver, this.opened);
  }

  async append(append: Append): Promise<AppendResult> {
    const sealed = seal(append);
    const { lease, written = [], clearance, tallies = [], summary } = append;
    const read =
      clearance === undefined
        ? []
        : [...clearance.questions.map(({ tally }) => tally), ...clearance.claims.map(({ grantId }) => grantId)];
    const shared = [...written, ...read, ...tallies.flatMap(({ entries }) => entries.map(({ tally }) => tally))];
    const isAlone = shared.length + tallies.length === 0 && summary.pauseId === undefined;
    this.hasOwned = true;
    try {
      const result = await this.driver.write({
        work: (transaction) => storeAppend(this.opened, transaction, sealed),
        durable: true,
        scope: isAlone ? undefined : resourceScope(lease.tenant),
        sharedScope: clearance && pauseScope(lease.tenant),
        // Which tallies a write comes off is known only from its entries.
        touches: tallies.some(({ entries }) => entries.length === 0) ? undefined : [lease.runId, ...shared],
      });
      if (append.isLong && append.events.some(kindOfAnswer)) await finishIndexingAnswers(this.driver, lease);
      return result;
    } catch (error) {
      // The database that comes back may be a restored one.
      this.opened.storedDocuments.clear();
      throw error;
    }
  }

  load(run: RunKey): Promise<StoredRun | undefined> {
    return this.driver.read((clock) => loadRun(this.opened, clock, run));
  }

  record(run: RunKey): Promise<RunRecord | undefined> {
    return this.driver.read((clock) => readRecord(this.opened, clock, run));
  }

  loadIfShort(run: RunKey): Promise<StoredRun | RunRecord | undefined> {
    return this.driver.read((clock) => loadIfShort(this.opened, clock, run));
  }

  pageOfEvents(run: RunKey, afterPosition: number): Promise<readonly JournalEvent[]> {
    return this.driver.read(() => pageOfEvents(run, afterPosition));
  }

  pageOfValues(run: RunKey, after: ValueRef): Promise<readonly (readonly [ValueRef, string])[]> {
    return this.driver.read(() => pageOfValues(run, after));
  }

  events(run: RunKey, afterPosition = 0): Promise<readonly JournalEvent[]> {
    return this.driver.read(() => readEvents(run, afterPosition));
  }

  documents(tenant: string, refs: readonly DocumentRef[]): Promise<ReadonlyMap<DocumentRef, string>> {
    return this.driver.read(() => readDocuments(tenant, refs));
  }

  async summary(run: RunKey): Promise<RunSummary | undefined> {
    const row = await this.driver.lookUp(findRun(run));
    return row && summaryOf(row);
  }

  running(tenant: string, runIds: readonly string[]): Promise<ReadonlySet<string>> {
    return this.driver.lookUp(runningAmong(tenant, runIds));
  }

  findByKey(tenant: string, key: string): Promise<string | undefined> {
    return this.driver.lookUp(findByKey(tenant, key));
  }

  list(tenant: string, filter: RunFilter): Promise<{ runs: RunSummary[]; next?: string }> {
    return this.driver.read(() => listRuns(tenant, filter));
  }

  async claim(run: RunKey, position: number): Promise<ClaimResult> {
    this.hasOwned = true;
    const claim = (): Promise<ClaimResult> =>
      this.driver.write({
        work: (transaction) => claimRun(this.opened, transaction, run, position),
        durable: true,
        touches: [run.runId],
      });
    // What an earlier owner left half indexed comes before anything that the next appends.
    const [result] = await Promise.all([claim(), finishIndexingAnswers(this.driver, run)]);
    const grace = result.outcome === "owned" ? this.opened.lapses.underWay() : undefined;
    return grace === undefined ? result : grace.then(claim);
  }

  release(lease: Lease): Promise<void> {
    return this.coordinating((transaction) => releaseRun(this.opened, transaction, lease), resourceScope(lease.tenant));
  }

  heartbeat(leases: readonly Lease[]): Promise<{ lost: readonly string[]; withRequests: readonly string[] }> {
    if (leases.length === 0) return Promise.resolve({ lost: [], withRequests: [] });
    return this.fleeting((clock) => renewLeases(this.opened, clock, leases));
  }

  due(limit: number, served?: Served): Promise<readonly RunKey[]> {
    return this.driver.read((clock) => dueRuns(this.opened, clock, limit, served));
  }

  post(run: RunKey, body: string): Promise<string | undefined> {
    return this.durable(() => postRequest(run, body));
  }

  requests(run: RunKey): Promise<readonly { id: string; body: string }[]> {
    return this.driver.lookUp(readRequests(run));
  }

  refusalOf(run: RunKey, id: string): Promise<string | undefined> {
    return this.driver.lookUp(refusalOf(run, id));
  }

  async writeMark(tenant: string): Promise<number> {
    return (await this.driver.lookUp(writeCounter(tenant))).mark;
  }

  lock(request: LockRequest): Promise<LockResult> {
    this.pruneNowAndThen();
    const { lease, resources } = request;
    return this.coordinating(
      (transaction) => lockResources(this.opened, transaction, request),
      resourceScope(lease.tenant),
      [lease.runId, ...resources],
    );
  }

  takeUnits(request: PoolRequest): Promise<boolean> {
    return this.coordinating((transaction) => takeUnits(this.opened, transaction, request), POOL_SCOPE);
  }

  returnUnits(lease: Lease, ticket: string): Promise<void> {
    return this.coordinating((transaction) => returnUnits(this.opened, transaction, lease, ticket));
  }

  poolLoad(): Promise<ReadonlyMap<string, { held: number; queued: number }>> {
    return this.driver.read((clock) => poolLoad(this.opened, clock));
  }

  onFreed(listener: () => void): () => void {
    this.freedListeners.add(listener);
    return () => void this.freedListeners.delete(listener);
  }

  forgetThePresent(): Promise<readonly RunKey[]> {
    return this.durable(forgetThePresent);
  }

  async tenantSecret(tenant: string): Promise<string> {
    const secret = this.secrets.get(tenant) ?? (await this.durable(() => tenantSecret(tenant)));
    if (this.secrets.size >= REMEMBERED_TENANTS) this.secrets.clear();
    this.secrets.set(tenant, secret);
    return secret;
  }

  async erase(tenant: string, which: EraseFilter): Promise<readonly string[]> {
    const erased: string[] = [];
    let rows: { id: number; run_id: string }[] = [];
    do {
      const after = rows.at(-1)?.id ?? 0;
      rows = await this.durable(() => eraseRuns(tenant, which, after), resourceScope(tenant));
      for (const row of rows) erased.push(row.run_id);
    } while (rows.length === ERASE_BATCH);
    // Also when nothing matched, so that erasing again finishes an erasure that was cut short.
    await this.driver.scrub();
    return erased;
  }

  getRecord<Body>(tenant: string, kind: string, id: string): Promise<StoredRecord<Body> | undefined> {
    return this.driver.lookUp(getRecord<Body>([tenant, kind, id]));
  }

  listRecords<Body>(tenant: string, kind: string): Promise<readonly StoredRecord<Body>[]> {
    return this.driver.read(() => listRecords<Body>(tenant, kind));
  }

  async putRecord(tenant: string, kind: string, id: string, body: unknown, ifRevision?: number): Promise<boolean> {
    const text = JSON.stringify(body ?? null);
    return this.durable(() => putRecord([tenant, kind, id], text, ifRevision));
  }

  deleteRecord(tenant: string, kind: string, id: string): Promise<void> {
    return this.durable(() => deleteRecord([tenant, kind, id]));
  }

  changeRecords<Result>(scope: string, body: (records: RecordStore) => Promise<Result>): Promise<Result> {
    return this.driver.transaction((ask) => body(recordsOn(ask)), scope);
  }

  close(): Promise<void> {
    this.closing ??= this.releaseAll()
      // If the database cannot be reached, the leases run out instead.
      .catch(() => undefined)
      .then(() => this.driver.close());
    return this.closing;
  }

  private async releaseAll(): Promise<void> {
    if (!this.hasOwned) return;
    const rows = await this.fleeting(() => ownRuns(this.opened));
    await Promise.all(
      rows.map((row) =>
        this.coordinating((transaction) => giveUp(this.opened, transaction, row), resourceScope(row.tenant)),
      ),
    );
  }

  private durable<Result>(work: Job<Result>["work"], scope?: string): Promise<Result> {
    return this.driver.write({ work, durable: true, scope });
  }

  /** Losing it in a power cut does no harm. */
  private fleeting<Result>(work: Job<Result>["work"], scope?: string): Promise<Result> {
    return this.driver.write({ work, durable: false, scope });
  }

  /** Holders die with the machine that holds a SQLite file, but they outlive a crash of PostgreSQL. */
  private coordinating<Result>(work: Job<Result>["work"], scope?: string, touches?: string[]): Promise<Result> {
    return this.driver.write({ work, durable: this.driver.dialect === "postgres", scope, touches });
  }

  /** Once for each commit, and after its callers have their answers. */
  private announceFreed(): void {
    if (this.announcing || this.freedListeners.size === 0) return;
    this.announcing = true;
    process.nextTick(() => {
      this.announcing = false;
      for (const listener of [...this.freedListeners]) listener();
    });
  }

  private pruneNowAndThen(): void {
    if (Math.abs(Date.now() - this.prunedAt) < PRUNE_EVERY_MS) return;
    this.prunedAt = Date.now();
    // A failure only puts it off until the next time.
    void Promise.allSettled([
      this.fleeting(forgetOldWrites),
      this.fleeting(pruneEvidence),
      finishIndexingAnswers(this.driver),
    ]);
  }
}
