import type { SqlHandler } from "../../model/sql-handler.js";
import { outlineOf } from "../../model/sql-statement.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import { MAX_TIMER_MS } from "../pending-call.js";
import type { Renderer } from "../render.js";
import type { Database } from "./database.js";
import { sqlFailure } from "./errors.js";
import type { Link } from "./link.js";
import { encodeParameter, renderParameters } from "./parameters.js";
import { receiptFor } from "./receipt.js";
import { readRows, requireDistinct } from "./results.js";
import { requireRowCount, watchChanges } from "./row-count.js";
import { type SqlType, typesOf } from "./types.js";

const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;
/** A transaction whose process is frozen or cut off keeps its locks no longer than this. */
const IDLE_LIMIT_MS = 10_000;

interface SqlResult {
  rowCount: number;
  rows: Record<string, unknown>[];
}

/** Only a write commits, and only once its receipt is in the journal. A dry run that states `rows` may try a change. */
export async function runStatement(
  handler: SqlHandler,
  database: Database,
  attempt: Attempt,
  renderer: Renderer,
): Promise<SqlResult> {
  const { write, mode, timeoutMs } = attempt.call;
  if (write && handler.rows === undefined) throw unsent("A sql write must state `rows`");
  const changes = write || (mode === "dryRun" && handler.rows !== undefined);
  const values = renderParameters(handler.params, renderer);
  let link: Link | undefined;
  let committed = false;
  try {
    link = await database.begin(opening(changes, timeoutMs), attempt);
    const result = await perform(handler, values, link, changes);
    if (!write) return result;

    await attempt.prepare({ receipt: await receiptFor(link, database), result });
    attempt.markSent();
    await link.script("COMMIT");
    committed = true;
    return result;
  } catch (error) {
    throw sqlFailure(error, attempt.sent ? "commit" : "statement");
  } finally {
    if (link !== undefined) await handBack(link, committed);
  }
}

/** The settings fix how values are written, and last for the transaction. A stricter limit of the database's stands. */
function opening(changes: boolean, timeoutMs: number): string {
  // The server's limits are for when Rumo is gone. While it is there, its own time-out comes first.
  const limitMs = Math.min(Math.ceil(timeoutMs) + 100, MAX_TIMER_MS);
  return `BEGIN${changes ? "" : " READ ONLY"};
    SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;
    SELECT set_config(name, ms::text, true)
    FROM (VALUES ('statement_timeout', ${limitMs}), ('lock_timeout', ${limitMs}),
      ('idle_in_transaction_session_timeout', ${IDLE_LIMIT_MS})) AS limits (name, ms)
    WHERE extract(epoch FROM current_setting(name)::interval) * 1000 NOT BETWEEN 1 AND ms`;
}

async function perform(handler: SqlHandler, values: unknown[], link: Link, changes: boolean): Promise<SqlResult> {
  const { query, maxResponseBytes = MAX_RESPONSE_BYTES } = handler;
  const { parameters, columns } = await link.describe(query);
  const names = columns.map(({ name }) => name);
  requireDistinct(names);
  const types = await typesOf(link, [...parameters, ...columns.map(({ dataTypeID }) => dataTypeID)]);
  const texts = values.map((value, index) => encodeParameter(value, types[index] as SqlType, index + 1));

  const { countsItsChanges, endsInChange } = outlineOf(query);
  const countChanges = changes && !countsItsChanges ? await watchChanges(link) : undefined;
  const reply = await link.execute(query, texts, maxResponseBytes);
  const reported = reply.rowCount ?? reply.rows.length;
  const changed = (await countChanges?.()) ?? reported;
  // A row that a WITH logs must not stand in for the one that the main part missed.
  const rowCount = endsInChange ? reported : changed;
  for (const count of [changed, rowCount]) requireRowCount(count, handler.rows, changes);
  return { rowCount, rows: readRows(reply.rows, names, types.slice(parameters.length)) };
}

/** A statement may have changed the session's settings or taken its locks, which the next call must not inherit. */
async function handBack(link: Link, committed: boolean): Promise<void> {
  try {
    if (!committed) await link.script("ROLLBACK");
    await link.script("DISCARD ALL");
    link.release();
  } catch {
    link.discard();
  }
}
