import { randomBytes } from "node:crypto";
import { statfs } from "node:fs/promises";
import { RumoError } from "../model/diagnostic.js";
import { fullError } from "../store/sql/errors.js";
import { jsonReply, type Reply } from "./http/reply.js";
import { describeError } from "./observe/log.js";
import type { Service } from "./service.js";

/** A finding stands this long, so probes cost one commit a second however many they are. */
const FINDING_MS = 1000;
/** More than a small run's commit, which may fail where a smaller one still finds room. */
const TRIAL_BYTES = 32 * 1024;
const LEAST_FREE_BYTES = 2 ** 20;

/** Finds whether the store can commit, by having it commit something that leaves no trace. */
export class Health {
  private finding: Promise<Reply> | undefined;
  private foundAt = 0;

  constructor(private readonly service: Service) {}

  async reply(): Promise<Reply> {
    if (this.service.stopping) return jsonReply({ status: "stopping" }, 503);
    if (this.finding === undefined || performance.now() - this.foundAt > FINDING_MS) {
      this.foundAt = Number.POSITIVE_INFINITY;
      this.finding = this.probe().finally(() => {
        this.foundAt = performance.now();
      });
    }
    return this.finding;
  }

  private async probe(): Promise<Reply> {
    const { store, log, context } = this.service;
    try {
      if (store.tables.dialect === "sqlite") await requireRoom(context.storage.db);
      await store.changeRecords("health", async (records) => {
        await records.putRecord("", "health", "trial", randomBytes(TRIAL_BYTES / 2).toString("hex"));
        await records.deleteRecord("", "health", "trial");
      });
      return jsonReply({ status: "ok" });
    } catch (error) {
      log.error({ error: describeError(error) }, "the database cannot commit");
      const isFull = error instanceof RumoError && error.code === "STORE_FULL";
      return jsonReply({ status: isFull ? "full" : "unavailable" }, 503);
    }
  }
}

/** SQLite writes its log over again, so on a full disk some commits succeed until the database itself must grow. */
async function requireRoom(path: string): Promise<void> {
  const disk = await statfs(path).catch(() => undefined);
  // Some file systems report no size at all.
  if (disk === undefined || disk.blocks === 0) return;
  const freeBlocks = process.getuid?.() === 0 ? disk.bfree : disk.bavail;
  if (freeBlocks * disk.bsize < LEAST_FREE_BYTES) throw fullError(path);
}
