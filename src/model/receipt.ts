import type { Handler } from "./handler.js";

/**
 * A *receipt* names a write in the system that it goes to, before that write takes effect: a transaction's id, say.
 * A handler that gives receipts lets no write take effect until its receipt is in the journal. So after a crash
 * a write with no receipt was not applied, and about one with a receipt the handler can be asked.
 */
export interface Prepared {
  receipt: unknown;
  /** What the call will answer if the write takes effect. */
  result: unknown;
}

/** The result of an inquiry about a receipt. An inquiry that fails in a transient way is made again later. */
export type Finding = "applied" | "notApplied";

export function givesReceipts(handler: Handler | undefined): boolean {
  return handler?.kind === "sql";
}
