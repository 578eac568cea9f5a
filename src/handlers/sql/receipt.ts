import { once } from "node:events";
import type { Finding } from "../../model/receipt.js";
import { stateOf } from "../../store/postgres/errors.js";
import type { Attempt } from "../attempt.js";
import { CallError, unusable } from "../call-error.js";
import type { Database } from "./database.js";
import { sqlFailure } from "./errors.js";
import type { Link } from "./link.js";

/**
 * A transaction's id, and what shows later that the id still means that transaction.
 *
 * PostgreSQL hands ids out from memory. After a crash it goes on from the highest that its write-ahead log holds, so
 * an id that had not reached the disk is given to someone else, whose commit would pass for ours. So does a standby
 * that is promoted before it has received the id. Hence "committed" is believed only if the server has run without a
 * break since, or if the id was on disk and the server is still on the same timeline.
 */
interface SqlReceipt {
  xid: string;
  /** Names one unbroken run of the server. */
  boot: string;
  /** The cluster and timeline whose log holds the id. Absent if it could not be made durable. */
  history?: string | undefined;
}

/** When one backend crashes the server recovers and keeps its start time, but it resets its statistics. */
const BOOT = `concat(extract(epoch FROM pg_postmaster_start_time()), '/',
  extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()))`;
const HISTORY = `(SELECT concat(system_identifier, '/', left(pg_walfile_name(pg_current_wal_lsn()), 8))
  FROM pg_control_system())`;
/** With it off, a commit that was confirmed can be lost in a crash. */
const WAIT_FOR_DISK =
  "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";
/**
 * A transaction that has written to the log flushes it as it ends, and with that makes every earlier id durable.
 * A message needs no table and no privilege, and this one is taken back so that no subscriber ever gets it.
 */
const FLUSH_LOG = `${WAIT_FOR_DISK};
  DO $$ BEGIN PERFORM pg_logical_emit_message(true, 'rumo', ''); RAISE EXCEPTION '';
  EXCEPTION WHEN raise_exception THEN NULL; END $$`;
/** Behind a pooler, the second connection may be waiting for the very one that the transaction holds. */
const FLUSH_LIMIT_MS = 2000;
const IN_THE_FUTURE = "22023";

export async function receiptFor(link: Link, database: Database): Promise<SqlReceipt> {
  const [[xid, boot] = []] = await link.script(`SELECT pg_current_xact_id(), ${BOOT}`);
  const history = await makeDurable(database);
  // This also shows that the server had not crashed before it flushed, since the transaction is still there.
  await link.script(WAIT_FOR_DISK);
  return { xid: String(xid), boot: String(boot), history };
}

/** If this fails the write still goes ahead, and needs a person only if the server itself stops during the commit. */
async function makeDurable(database: Database): Promise<string | undefined> {
  const limit = AbortSignal.timeout(FLUSH_LIMIT_MS);
  const flushed = database.ask(`${FLUSH_LOG}; SELECT ${HISTORY}`, limit).then(
    ([row]) => row?.[0] ?? undefined,
    () => undefined,
  );
  return Promise.race([flushed, once(limit, "abort").then(() => undefined)]);
}

export async function inquire(database: Database, { call, signal }: Attempt): Promise<Finding> {
  const receipt = call.receipt as SqlReceipt;
  const name = `the transaction ${receipt.xid}`;
  // One query, so that one server gives every answer. A standby gives none: it may not have heard yet.
  const question = `SELECT pg_xact_status('${BigInt(receipt.xid)}'), ${BOOT}, ${receipt.history ? HISTORY : "NULL"}
    WHERE NOT pg_is_in_recovery()`;
  const [answer] = await database.ask(question, signal).catch((error: unknown) => {
    if (stateOf(error) !== IN_THE_FUTURE) throw sqlFailure(error, "statement");
    throw unusable(`The database has not reached ${name}: it is another one, or has lost its latest changes`);
  });
  if (answer === undefined) throw notYet("The database is a standby");

  const [status, boot, history] = answer;
  const isUnbroken = boot === receipt.boot;
  if (!isUnbroken && (!history || clusterOf(history) !== clusterOf(receipt.history))) {
    throw unusable(`The database is another one or has restarted, so it cannot vouch for ${name}`);
  }
  if (status === "aborted") return "notApplied";
  if (status === null) throw unusable(`The database no longer remembers ${name}`);
  if (!isUnbroken && history !== receipt.history) {
    throw unusable(`The database has failed over or been restored, so ${name} may now be someone else's`);
  }
  if (status === "committed") return "applied";
  throw notYet(`The database has yet to end ${name}`);
}

function clusterOf(history: string | undefined): string | undefined {
  return history?.split("/")[0];
}

function notYet(message: string): CallError {
  return new CallError({ class: "TIMEOUT", message, delivery: "unknown", transient: true });
}
