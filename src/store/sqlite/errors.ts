import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, RumoError } from "../../model/diagnostic.js";
import { fullError } from "../sql/errors.js";

/** How long to wait in all for another process's transaction. */
export const BUSY_LIMIT_MS = 30_000;
/** The longest pause between two tries. */
export const LONGEST_RETRY_MS = 5;

export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : "";
}

export function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith("SQLITE_BUSY");
}

/** SQLite's own wait blocks the event loop, so that is kept short and the long wait is here. */
export async function whenFree<Result>(attempt: () => Result): Promise<Result> {
  const deadline = performance.now() + BUSY_LIMIT_MS;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
    await sleep(1 + Math.random() * (LONGEST_RETRY_MS - 1));
  }
}

export function notRumoError(path: string): RumoError {
  return new RumoError("invalid", "NOT_A_RUMO_DATABASE", `${path} is not a Rumo database. It was left as it is.`);
}

export function sqliteError(error: unknown, path: string): RumoError {
  if (error instanceof RumoError) return error;
  const code = codeOf(error);
  if (code === "SQLITE_FULL" || code === "ENOSPC" || code === "EDQUOT") return fullError(path);
  if (code === "SQLITE_NOTADB") return notRumoError(path);
  if (code.startsWith("SQLITE_CORRUPT")) {
    return new RumoError("invalid", "STORE_CORRUPT", `The database ${path} is corrupt. Restore it from a backup.`);
  }
  if (isBusy(error)) {
    const message = `Another process has kept ${path} locked for over ${BUSY_LIMIT_MS / 1000} seconds.`;
    return new RumoError("unavailable", "STORE_BUSY", message);
  }
  if (code === "SQLITE_CONSTRAINT_UNIQUE" || code === "SQLITE_CONSTRAINT_PRIMARYKEY") {
    return new RumoError("conflict", "DUPLICATE_ROW", `A row with that key is already stored: ${messageOf(error)}.`);
  }
  const hint = code.startsWith("SQLITE_IOERR") ? " The disk may be full or failing." : "";
  return new RumoError("unavailable", "STORE_FAILED", `The database ${path} failed: ${messageOf(error)}.${hint}`);
}
