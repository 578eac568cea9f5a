import { RumoError } from "../model/diagnostic.js";
import { newOwner } from "./owner.js";
import type { Driver } from "./sql/driver.js";
import type { Store } from "./store.js";

export const DEFAULT_LEASE_MS = 30_000;

export function isPostgresUrl(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** `location` is a file's path, `":memory:"` or a `postgres://` URL. Its driver loads only now. */
export async function openStore(
  location: string,
  options: { mustExist?: boolean; leaseMs?: number } = {},
): Promise<Store> {
  const { mustExist = false, leaseMs = DEFAULT_LEASE_MS } = options;
  if (!Number.isFinite(leaseMs) || leaseMs <= 0) {
    throw new RumoError("invalid", "INVALID_LEASE", "leaseMs must be a number of milliseconds above zero.");
  }
  const { SqlStore } = await import("./sql-store.js");
  return new SqlStore(await openDriver(location, mustExist, leaseMs), newOwner(leaseMs));
}

async function openDriver(location: string, mustExist: boolean, leaseMs: number): Promise<Driver> {
  const { MIGRATIONS } = await import("./migrations/list.js");
  if (isPostgresUrl(location)) {
    const { openPostgres } = await import("./postgres/open.js");
    return openPostgres(location, { mustExist, leaseMs }, MIGRATIONS);
  }
  // The location is not quoted: a mistyped URL may hold a password.
  if (location.trim() === "" || /^\s*[a-z][a-z0-9+.:-]+:\/\//i.test(location)) {
    const message = 'The database must be a file\'s path, ":memory:" or a postgres:// URL.';
    throw new RumoError("invalid", "INVALID_DATABASE", message);
  }
  const { openSqlite } = await import("./sqlite/open.js");
  return openSqlite(location, mustExist, MIGRATIONS);
}

/** For messages: a URL may hold a password. */
export function describeLocation(location: string): string {
  return isPostgresUrl(location) ? "the PostgreSQL database given" : location;
}
