import { sha256 } from "../../model/digest.js";
import { packEvents, type StoredRow } from "../packing/events.js";
import { packValues } from "../packing/values.js";
import type { Transaction } from "../sql/driver.js";
import { first, type InsertTarget, insert, run, type Work } from "../sql/work.js";
import type { Append, AppendResult, Head } from "../store.js";
import type { SqlValue } from "../tables.js";
import { noteAmended } from "./calls.js";
import { indexDecisions } from "./decisions.js";
import { EVENTS, FORMS } from "./events.js";
import { changeGrants, grantsWithIds } from "./grants.js";
import { OWNED_BY } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { freeHoldings, holdUntil } from "./ownership.js";
import { pausesOf, wakeIfLifted } from "./pauses.js";
import { countWaiting, storeAnswers } from "./requests.js";
import { noteWrites } from "./resource-writes.js";
import { findByKey, findRun } from "./runs.js";
import { changeTallies, slideTallies } from "./totals.js";
import { SECRET_REF, VALUES } from "./values.js";

const DOCUMENTS: InsertTarget = { table: "documents", columns: ["tenant", "ref", "body"], skipDuplicates: true };

const CREATE = `INSERT INTO runs (tenant, run_id, requester, goal_id, start_key, request_digest, priority,
  tool, lane, series, family, ordinal, unplanned, status, health, replans, created_at, updated_at, position, hash, epoch,
  owner, lease_until, wake_at, requests, erased)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?, 0, 0) ON CONFLICT DO NOTHING RETURNING id, requester, requests`;
const ADVANCE = `UPDATE runs SET status = ?, health = ?, replans = ?, updated_at = COALESCE(?, updated_at),
  position = ?, hash = ?, owner = ?, lease_until = ?, wake_at = ?, requests = requests - ?
  WHERE tenant = ? AND run_id = ? AND epoch = ? AND ${OWNED_BY} AND position = ? AND hash = ? AND erased = 0
  AND requests <= ? RETURNING id, requester, requests`;

/** An append with its events serialised and hashed, which is done before the database is locked. */
export interface SealedAppend {
  append: Append;
  rows: readonly StoredRow[];
  forms: Append["documents"];
  values: Append["values"];
  head: Head;
}

interface Advanced {
  id: number;
  requester: string;
  requests: number;
}

export function seal(append: Append): SealedAppend {
  const { create, lease, after, events, values } = append;
  const { rows, forms, head } = packEvents(lease, after, events);
  if (create === undefined) return { append, rows, forms, head, values };
  const { body, rest } = packValues(create.secret, values);
  return { append, rows, forms, head, values: [[SECRET_REF, body], ...rest] };
}

/** A refusal is known before anything is stored, so it needs no rollback. */
export function* storeAppend(opened: OpenedStore, transaction: Transaction, sealed: SealedAppend): Work<AppendResult> {
  const { append } = sealed;
  const { tenant, epoch } = append.lease;
  const { clearance, tallies = [], summary } = append;
  if (clearance !== undefined) {
    const pauses = yield* pausesOf(tenant);
    const lapses = clearance.lapses(
      yield* grantsWithIds(
        tenant,
        clearance.claims.map(({ grantId }) => grantId),
      ),
    );
    if (lapses.length > 0 || !clearance.allows(pauses, yield* slideTallies(clearance.questions)))
      return { outcome: "withheld", pauses, lapses };
  }
  const row = yield* advanceRun(opened, transaction, sealed);
  if (row === undefined) return yield* refusal(opened, append);

  const events: SqlValue[] = [];
  for (const { position, earlier, hash, body } of sealed.rows)
    events.push(tenant, row.id, position, earlier, epoch, hash, body);
  yield* insert(EVENTS, events);
  const values: SqlValue[] = [];
  for (const [ref, body] of sealed.values) values.push(tenant, row.id, ref, body);
  yield* insert(VALUES, values);
  yield* insert(DOCUMENTS, unstored(opened, transaction, tenant, append.documents));
  yield* insert(FORMS, unstored(opened, transaction, tenant, sealed.forms));

  yield* indexDecisions(tenant, row.id, append, row.requester);
  yield* changeTallies(tenant, row.id, tallies);
  yield* changeGrants(row.id, append);
  if (summary.pauseId !== undefined) yield* wakeIfLifted(tenant, row.id, summary.pauseId);
  if (append.amendedTo !== undefined) yield* noteAmended(row.id, append.amendedTo);
  if (append.acquits) yield* run("UPDATE runs SET deaths = 0 WHERE id = ?", row.id);
  yield* storeAnswers(row.id, append.answers ?? []);
  if (append.written !== undefined) yield* noteWrites(transaction, tenant, row.id, append.written);
  if (append.release !== undefined && append.create === undefined && !append.holdsNothing) {
    yield* freeHoldings(opened, transaction, row.id, { keepLocks: append.release.wakeAt !== undefined });
  }
  return { outcome: "stored", head: sealed.head, hasRequests: row.requests > 0 };
}

function* advanceRun(opened: OpenedStore, transaction: Transaction, sealed: SealedAppend): Work<Advanced | undefined> {
  const { lease, after, create, summary, release, events, answers = [], unlessRequested } = sealed.append;
  const { position, hash } = sealed.head;
  const wakeAt = release?.wakeAt ?? null;
  const owner = release === undefined ? opened.owner.id : null;
  const leaseUntil =
    release === undefined ? transaction.now + opened.owner.leaseMs : holdUntil(opened, transaction, wakeAt);
  const state = [summary.status, summary.health, summary.replans];
  const end = [position, hash, owner, leaseUntil, wakeAt];
  const updatedAt = events.at(-1)?.at ?? null;

  if (create === undefined) {
    const expected = [lease.tenant, lease.runId, lease.epoch, opened.owner.id, after.position, after.hash];
    const answered = yield* countWaiting(lease, answers);
    const mostRequests = unlessRequested ? answered : Number.MAX_SAFE_INTEGER;
    return yield* first<Advanced>(ADVANCE, ...state, updatedAt, ...end, answered, ...expected, mostRequests);
  }
  if (lease.epoch !== 1 || after.position !== 0 || after.hash !== "") return undefined;
  const key = create.key === undefined ? null : sha256(create.key);
  const { tool, lane, place } = create.filing ?? {};
  const start = [
    lease.tenant,
    lease.runId,
    create.user,
    create.goalId ?? null,
    key,
    create.requestDigest ?? null,
    create.priority ?? 0,
    tool ?? null,
    lane ?? null,
    place?.series ?? null,
    place?.family ?? null,
    place?.ordinal ?? null,
    create.unplanned ? 1 : 0,
  ];
  const createdAt = events[0]?.at ?? transaction.now;
  return yield* first<Advanced>(CREATE, ...start, ...state, createdAt, updatedAt ?? createdAt, ...end);
}

function* refusal({ owner }: OpenedStore, { lease, after, create, unlessRequested }: Append): Work<AppendResult> {
  const row = unlessRequested && create === undefined ? yield* findRun(lease) : undefined;
  if (row?.owner === owner.id && row.epoch === lease.epoch && row.hash === after.hash && row.requests > 0) {
    return { outcome: "requested" };
  }
  if (create?.filing?.place !== undefined) return { outcome: "duplicate" };
  const runId = create?.key === undefined ? undefined : yield* findByKey(lease.tenant, create.key);
  return runId === undefined ? { outcome: "fenced" } : { outcome: "duplicate" };
}

/** Runs share these rows, so each is sent only until it is known to be committed. */
function unstored(
  { storedDocuments }: OpenedStore,
  transaction: Transaction,
  tenant: string,
  documents: readonly (readonly [id: string, body: string])[],
): SqlValue[] {
  const rows: SqlValue[] = [];
  for (const [id, body] of documents) {
    if (storedDocuments.has(tenant, id) || !transaction.isFirst(`${id} ${tenant}`)) continue;
    rows.push(tenant, id, body);
    transaction.afterCommit(() => storedDocuments.add(tenant, id));
  }
  return rows;
}
