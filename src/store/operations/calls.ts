import { hasEnded } from "../../model/run.js";
import {
  type CallIndex,
  type DueCall,
  type FiledCall,
  FORMER_CALLS,
  type OpenCall,
  UNRECORDED,
} from "../call-index.js";
import { isOnThisMachine } from "../owner.js";
import type { Clock, Driver } from "../sql/driver.js";
import { all, dispatch, first, type Parameter, run, type Work } from "../sql/work.js";
import { isOwned } from "./liveness.js";
import type { OpenedStore } from "./opened-store.js";
import { MAY_BE_DUE } from "./ownership.js";
import { findRun, type RunRow } from "./runs.js";

// Each repeats the condition of a partial index, so that the index serves it.
const IN_SERIES = "SELECT * FROM runs WHERE series = ? AND tenant = ? AND series IS NOT NULL AND struck = 0";
const LATEST = `${IN_SERIES} ORDER BY ordinal DESC LIMIT 1`;
const AT_PLACE = `${IN_SERIES} AND ordinal = ?`;
const AMENDED_TO = `SELECT * FROM runs WHERE family = ? AND tenant = ? AND amended_to IS NOT NULL
  AND amended_to LIKE '%' || ? || '%' ORDER BY id DESC`;
const STOPPED_AT = `SELECT id FROM runs WHERE series = ? AND tenant = ? AND ordinal = ?
  AND series IS NOT NULL AND status = 'CANCELLED' LIMIT 1`;
const ANY_AMENDED = "SELECT id FROM runs WHERE family = ? AND tenant = ? AND amended_to IS NOT NULL LIMIT 1";
const IN_LANES = `SELECT run_id, tool, owner, epoch, lease_until, position,
  (SELECT owner_epoch FROM events WHERE run = runs.id AND position = runs.position) AS last_epoch
  FROM runs WHERE lane IN (?, ?) AND tenant = ? AND requester = ?
  AND lane IS NOT NULL AND status IN ('RUNNING', 'REQUIRES_REVIEW', 'PAUSED')`;
const ANY_FORMER = `SELECT id FROM records WHERE tenant = ? AND kind = '${FORMER_CALLS}' LIMIT 1`;
const OF_TOOLS = `SELECT * FROM runs WHERE tool IS NOT NULL AND ${MAY_BE_DUE}`;

/** A run that is only queued has its creation and its plan on record, and nothing else. */
const EVENTS_OF_QUEUED_RUN = 2;

type OpenRow = Pick<RunRow, "run_id" | "tool" | "owner" | "epoch" | "lease_until" | "position"> & {
  last_epoch: number;
};

export function callIndexOn(driver: Driver, opened: OpenedStore): CallIndex {
  const one = async (work: Work<RunRow | undefined>): Promise<FiledCall | undefined> => {
    const row = await driver.lookUp(work);
    return row && filed(row);
  };
  const any = async (sql: string, ...parameters: Parameter[]): Promise<boolean> =>
    (await driver.lookUp(first(sql, ...parameters))) !== undefined;
  return {
    find: (key) => one(findRun(key)),
    at: (tenant, series, ordinal) =>
      one(ordinal === undefined ? first(LATEST, series, tenant) : first(AT_PLACE, series, tenant, ordinal)),
    async among(tenant, series, { from, runIds, mark }) {
      const sql = `${IN_SERIES} AND ordinal >= ? AND (run_id IN (?...) OR receipt LIKE ?) ORDER BY ordinal`;
      return (await driver.read(() => all<RunRow>(sql, series, tenant, from, runIds, `${mark}%`))).map(filed);
    },
    async amendedTo(tenant, family, digest) {
      if (!(await any(ANY_AMENDED, family, tenant))) return [];
      return (await driver.lookUp(all<RunRow>(AMENDED_TO, family, tenant, digest()))).map(filed);
    },
    wasStoppedAt: (tenant, series, ordinal) => any(STOPPED_AT, series, tenant, ordinal),
    hasFormerCalls: (tenant) => any(ANY_FORMER, tenant),
    async openIn(tenant, user, lane) {
      const rows = await driver.lookUp(all<OpenRow>(IN_LANES, lane, UNRECORDED, tenant, user));
      return rows.length === 0 ? [] : openCalls(opened, await driver.now(), rows);
    },
    due: () => driver.read((clock) => dueCalls(opened, clock)),
    async ended(runIds) {
      const sql = "SELECT run_id, status FROM runs WHERE run_id IN (?...)";
      const rows = await driver.read(() => all<Pick<RunRow, "run_id" | "status">>(sql, runIds));
      return rows.filter((row) => hasEnded(row.status)).map((row) => row.run_id);
    },
    async noteTold({ tenant, runId }, { at, struck, receipt = null }) {
      const sql = `UPDATE runs SET told_at = COALESCE(told_at, ?), struck = ?, receipt = COALESCE(receipt, ?)
        WHERE tenant = ? AND run_id = ?`;
      // Losing it in a power cut only has the caller told once more.
      const work = (): Work<void> => dispatch(sql, at, struck ? 1 : 0, receipt, tenant, runId);
      await driver.write({ work, durable: false, touches: [runId] });
    },
  };
}

export function* noteAmended(id: number, digest: string): Work<void> {
  const sql = "UPDATE runs SET amended_to = COALESCE(amended_to || ' ', '') || ? WHERE id = ? AND family IS NOT NULL";
  yield* run(sql, digest, id);
}

function filed(row: RunRow): FiledCall {
  return {
    runId: row.run_id,
    user: row.requester,
    status: row.status,
    lane: row.lane ?? undefined,
    series: row.series ?? undefined,
    family: row.family ?? undefined,
    ordinal: row.ordinal ?? 0,
    order: row.id,
    amendedTo: row.amended_to?.split(" ") ?? [],
    toldAt: row.told_at ?? undefined,
    receipt: row.receipt ?? undefined,
    struck: row.struck !== 0,
  };
}

function openCalls(opened: OpenedStore, clock: Clock, rows: readonly OpenRow[]): OpenCall[] {
  const driverOf = (row: OpenRow): OpenCall["driver"] => {
    const { owner, epoch, lease_until: leaseUntil } = row;
    if (owner === null || row.last_epoch !== epoch || !isOwned(opened, clock, row)) return undefined;
    return { isCertain: owner === opened.owner.id || isOnThisMachine(owner), epoch, leaseUntil };
  };
  return rows
    .filter((row) => row.position > EVENTS_OF_QUEUED_RUN)
    .map((row) => ({ runId: row.run_id, tool: row.tool ?? undefined, driver: driverOf(row) }));
}

function* dueCalls(opened: OpenedStore, clock: Clock): Work<DueCall[]> {
  const isDue = (row: RunRow): boolean => row.requests > 0 || (row.wake_at ?? 0) <= clock.now - clock.skew;
  return (yield* all<RunRow>(OF_TOOLS))
    .filter((row) => isDue(row) && !isOwned(opened, clock, row))
    .map((row) => ({ tenant: row.tenant, runId: row.run_id, user: row.requester, tool: row.tool ?? UNRECORDED }));
}
