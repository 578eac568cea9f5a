import { Worker } from "node:worker_threads";
import { snapshotCatalog } from "../../catalog/snapshot.js";
import type { Catalog } from "../../model/catalog.js";
import { RumoError } from "../../model/diagnostic.js";
import type { ScanReply, ScanRequest } from "./protocol.js";
import type { ScanName } from "./scans.js";

/** A thread needs JavaScript, so this names the built file even when the sources are run. */
const SCRIPT = new URL("../../../dist/server/scanning/thread-main.js", import.meta.url);

const OUT_OF_MEMORY = "ERR_WORKER_OUT_OF_MEMORY";

/** Metrics and the audit read each run whole. */
function tooLarge(): RumoError {
  const message = "A run is too large to be read whole in this heap. Start Rumo with a larger --max-old-space-size.";
  return new RumoError("unavailable", "RUN_TOO_LARGE", message);
}

/** A worker thread with its own connection to the store. Its scans take turns at each page that they read. */
export class ScanThread {
  isAlive = true;
  private readonly worker: Worker;
  private readonly exited: Promise<void>;
  private readonly jobs = new Map<number, { resolve(reply: ScanReply): void; reject(error: unknown): void }>();
  private lastId = 0;
  private catalog: Catalog | undefined;

  constructor(db: string) {
    const end = (error: unknown): void => {
      this.isAlive = false;
      for (const job of this.jobs.values()) job.reject(error);
    };
    this.worker = new Worker(SCRIPT, { execArgv: [], workerData: db });
    this.worker.on("message", (reply: ScanReply) => this.jobs.get(reply.id)?.resolve(reply));
    this.worker.on("error", (error) => end("code" in error && error.code === OUT_OF_MEMORY ? tooLarge() : error));
    this.exited = new Promise<void>((resolve) => this.worker.once("exit", () => resolve())).then(() =>
      end(new RumoError("unavailable", "CLOSED", "The scanning thread has ended.")),
    );
  }

  async scan(name: ScanName, options: unknown, catalog: Catalog | undefined): Promise<unknown> {
    const id = ++this.lastId;
    const snapshot = catalog === undefined || catalog === this.catalog ? undefined : snapshotCatalog(catalog);
    const reply = await new Promise<ScanReply>((resolve, reject) => {
      this.jobs.set(id, { resolve, reject });
      this.worker.postMessage({ id, name, options, snapshot } satisfies ScanRequest);
      this.catalog = catalog ?? this.catalog;
    }).finally(() => this.jobs.delete(id));
    if ("result" in reply) return reply.result;
    if ("failure" in reply) throw reply.failure;
    const { kind, code, message, diagnostics } = reply.refusal;
    throw new RumoError(kind, code, message, diagnostics);
  }

  /** It is asked, not terminated: it may be inside SQLite. */
  close(): Promise<void> {
    this.worker.postMessage("close" satisfies ScanRequest);
    return this.exited;
  }
}
