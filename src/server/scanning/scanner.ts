import { resolve } from "node:path";
import { FairQueue } from "../../engines/queued/fair-queue.js";
import { RumoError } from "../../model/diagnostic.js";
import { OverloadedError } from "../../model/overloaded.js";
import type { Context } from "../../operations/context.js";
import type { RumoContext } from "../../rumo.js";
import { isPostgresUrl } from "../../store/open.js";
import { performScan, type ScanName, type ScanOptions, type ScanResult, Scans } from "./scans.js";
import { ScanThread } from "./thread.js";

const MOST_AT_ONCE = 8;
const MOST_AT_ONCE_PER_TENANT = 2;
const MOST_WAITING_PER_TENANT = 64;
const RETRY_WHEN_FULL_MS = 5000;

/** Keeps the work that grows with a tenant's history off the serving thread, and shares it fairly. */
export class Scanner {
  private readonly context: Context;
  private readonly db: string;
  /** No other thread can reach a store in memory. */
  private readonly inline: Scans | undefined;
  private readonly queue = new FairQueue<() => void>({
    total: () => MOST_AT_ONCE,
    of: () => ({ share: 1, maxActiveRuns: MOST_AT_ONCE_PER_TENANT }),
  });
  private thread: ScanThread | undefined;
  private closed = false;

  constructor(context: RumoContext) {
    this.context = context;
    const { db } = context.storage;
    // A handler may change the working folder before the thread starts.
    this.db = isPostgresUrl(db) ? db : resolve(db);
    this.inline = db === ":memory:" ? new Scans(context, () => this.context.catalogs.inForce.catalog) : undefined;
  }

  async scan<Name extends ScanName>(name: Name, options: ScanOptions<Name>): Promise<ScanResult<Name>> {
    const { tenant } = options;
    const isNewWork = name !== "readExport" && name !== "closeExport";
    if (isNewWork && this.queue.loadOf(tenant).queued >= MOST_WAITING_PER_TENANT) {
      throw new OverloadedError("QUEUE_FULL", "The tenant's queue of reports and audits is full.", RETRY_WHEN_FULL_MS);
    }
    await new Promise<void>((start) => {
      this.queue.add(tenant, start, 0);
      this.queue.next()?.();
    });
    try {
      return (await this.perform(name, options)) as ScanResult<Name>;
    } finally {
      this.queue.free(tenant);
      this.queue.next()?.();
    }
  }

  /** Scans under way are cut short. */
  async close(): Promise<void> {
    this.closed = true;
    await this.thread?.close();
  }

  private perform(name: ScanName, options: unknown): Promise<unknown> {
    if (this.closed) throw new RumoError("unavailable", "CLOSED", "Rumo has been closed.");
    if (this.inline !== undefined) return performScan(this.inline, name, options);
    if (!this.thread?.isAlive) this.thread = new ScanThread(this.db);
    return this.thread.scan(name, options, name === "analyze" ? this.context.catalogs.inForce.catalog : undefined);
  }
}
