import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { RumoError } from "../../model/diagnostic.js";
import type { Tables } from "../../store/tables.js";
import type { TaskMemory } from "../events/memory.js";
import { commitBatch } from "./commit.js";
import type { PackedBatch } from "./packer.js";

/** A thread needs JavaScript, so this names the built file even when the sources are run. */
const SCRIPT = new URL("../../../dist/learning/import/writer-main.js", import.meta.url);

/** Far more than a batch needs. Under a lower limit than the default, V8 lets less garbage pile up. */
const HEAP = { maxOldGenerationSizeMb: 1024 };

export interface WriterPlace {
  db: string;
  tenant: string;
}

export type WriterReply = { added: number } | { refusal: Pick<RumoError, "kind" | "code" | "message"> };

/**
 * Commits an import's batches in order, each while the next is being read. SQLite works on the thread that calls it,
 * so a long import into a file gets a thread with a connection of its own.
 */
export class BatchWriter {
  private imported = 0;
  private committing: Promise<void> | undefined;
  private thread: WriterThread | undefined;

  constructor(private readonly memory: TaskMemory) {}

  /** Resolves once the batch before is stored, and rejects if that one was not. */
  async write(batch: PackedBatch): Promise<void> {
    // Asked each time, since the thread would not notice that Rumo has been closed.
    const db = await fileOf(this.memory.store.tables);
    if (db) this.thread ??= new WriterThread({ db, tenant: this.memory.tenant });
    await this.begin(batch);
  }

  /** Returns how many events were new, in all. */
  async writeLast(batch: PackedBatch): Promise<number> {
    await this.begin(batch);
    await this.committing;
    return this.imported;
  }

  /** Nothing is written after this has resolved. */
  async close(): Promise<void> {
    await this.committing?.catch(() => undefined);
    await this.thread?.close();
  }

  private async begin(batch: PackedBatch): Promise<void> {
    await this.committing;
    this.committing = (this.thread?.commit(batch) ?? commitBatch(this.memory, batch)).then((added) => {
      this.imported += added;
    });
    // The next call reports it.
    this.committing.catch(() => undefined);
  }
}

/** Nothing, or an empty name, unless the store is a SQLite file. */
async function fileOf(tables: Tables): Promise<string | undefined> {
  if (tables.dialect !== "sqlite") return undefined;
  const [main] = await tables.select<{ file: string }>("SELECT file FROM pragma_database_list WHERE name = 'main'");
  return main?.file;
}

class WriterThread {
  private readonly worker: Worker;
  private readonly ended: Promise<unknown>;
  private failure: unknown = new RumoError("unavailable", "STORE_FAILED", "The thread that stores events has ended.");

  constructor(place: WriterPlace) {
    this.worker = new Worker(SCRIPT, { execArgv: [], workerData: place, resourceLimits: HEAP });
    this.worker.on("error", (error) => {
      this.failure = error;
    });
    this.ended = new Promise((resolve) => this.worker.once("exit", resolve));
  }

  async commit(batch: PackedBatch): Promise<number> {
    this.worker.postMessage(batch);
    const replied = once(this.worker, "message").then(([reply]) => reply as WriterReply);
    const reply = await Promise.race([replied, this.ended.then(() => Promise.reject(this.failure))]);
    if ("added" in reply) return reply.added;
    throw new RumoError(reply.refusal.kind, reply.refusal.code, reply.refusal.message);
  }

  /** It is asked, not terminated: it must close its connection. */
  async close(): Promise<void> {
    this.worker.postMessage("close");
    await this.ended;
  }
}
