import pg from "pg";
import { RumoError } from "../../model/diagnostic.js";
import { migrate, pendingMigrations } from "../migrations/migrate.js";
import { COLUMN_TYPES, type Migration } from "../migrations/migration.js";
import type { Driver } from "../sql/driver.js";
import { notFoundError } from "../sql/errors.js";
import { all, first, run, type Work } from "../sql/work.js";
import { PostgresDriver } from "./driver.js";
import type { Place } from "./errors.js";

const CONNECTIONS = 6;
const CONNECT_LIMIT_MS = 10_000;
const QUERY_LIMIT_MS = 120_000;
const MIN_IDLE_LIMIT_MS = 2000;
const MAX_IDLE_LIMIT_MS = 60_000;
const NUMBER_TYPES: readonly number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

export async function openPostgres(
  url: string,
  options: { mustExist: boolean; leaseMs: number },
  migrations: readonly Migration[],
): Promise<Driver> {
  const place = placeOf(url);
  const driver = new PostgresDriver(createPool(url, options.leaseMs), place);
  try {
    const isCurrent = await driver.read(() => checkSchema(migrations, place, options.mustExist));
    if (!isCurrent) await driver.write({ work: () => upgrade(migrations, place), durable: true, scope: "migrations" });
    return driver;
  } catch (error) {
    await driver.close();
    throw error;
  }
}

function placeOf(url: string): Place {
  const invalid = new RumoError(
    "invalid",
    "INVALID_DATABASE",
    "The postgres:// URL, or a file that it names, cannot be read. Percent-encode any / ? # or @ in its password.",
  );
  // Part of such a password would be taken for the host or the database, and be shown.
  if (/^[^/]*\/\/[^/?#]*[/?#].*@/s.test(url)) throw invalid;
  try {
    const { host, port, database, password } = new pg.Client({ connectionString: url });
    return { name: `${host}:${port}/${database}`, password };
  } catch {
    throw invalid;
  }
}

function createPool(url: string, leaseMs: number): pg.Pool {
  // A process frozen inside a transaction keeps its locks no longer than its leases.
  const idleLimitMs = Math.ceil(Math.min(Math.max(leaseMs, MIN_IDLE_LIMIT_MS), MAX_IDLE_LIMIT_MS));
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "rumo",
    max: CONNECTIONS,
    pipeline: true,
    keepAlive: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: CONNECT_LIMIT_MS,
    query_timeout: QUERY_LIMIT_MS,
    types: { getTypeParser: (type: number) => (NUMBER_TYPES.includes(type) ? Number : pg.types.getTypeParser(type)) },
    onConnect: (client) => {
      // Its queries reject too. Unheard, the event would end the process.
      client.on("error", () => undefined);
      // A plan is kept for the life of a connection, and one made while a table was empty would scan it ever after.
      return client.query(
        `SET search_path = rumo; SET idle_in_transaction_session_timeout = ${idleLimitMs}; SET jit = off;
        SET enable_seqscan = off; SET default_transaction_read_only = on;
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`,
      );
    },
  });
  // The pool drops an idle connection that fails, and makes a new one when it is needed.
  pool.on("error", () => undefined);
  return pool;
}

/** Whether it has had every migration. */
function* checkSchema(migrations: readonly Migration[], place: Place, mustExist: boolean): Work<boolean> {
  const tables = yield* all<{ tablename: string }>("SELECT tablename FROM pg_tables WHERE schemaname = 'rumo'");
  if (tables.length === 0 && mustExist) throw notFoundError(place.name);
  if (tables.length === 0) return false;
  if (!tables.some((table) => table.tablename === "migrations")) {
    const message = `The schema "rumo" of ${place.name} holds another program's tables. It was left as it is.`;
    throw new RumoError("invalid", "NOT_A_RUMO_DATABASE", message);
  }
  return (yield* pendingMigrations(migrations, place.name)).length === 0;
}

function* upgrade(migrations: readonly Migration[], place: Place): Work<void> {
  // `IF NOT EXISTS` needs the right to create schemas even when an administrator has made this one.
  const schema = yield* first("SELECT 1 FROM pg_namespace WHERE nspname = 'rumo'");
  if (schema === undefined) yield* run("CREATE SCHEMA rumo");
  yield* migrate(migrations, COLUMN_TYPES.postgres, place.name);
}
