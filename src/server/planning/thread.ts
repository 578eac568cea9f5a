import { Worker } from "node:worker_threads";
import { snapshotCatalog } from "../../catalog/snapshot.js";
import type { Catalog } from "../../model/catalog.js";
import { encodeValue } from "../../model/codec.js";
import { RumoError } from "../../model/diagnostic.js";
import type { PlanningRequest, PlanningResult } from "../../model/planning.js";
import type { PlanningJob, PlanningReply } from "./protocol.js";

/** A thread needs JavaScript, so this names the built file even when the sources are run. */
const SCRIPT = new URL("../../../dist/server/planning/thread-main.js", import.meta.url);

/** A worker thread that plans one request at a time, and keeps its own cache of plans. */
export class PlannerThread {
  private readonly worker = new Worker(SCRIPT, { execArgv: [] });
  private catalog: Catalog | undefined;
  private job: { resolve(reply: PlanningReply): void; reject(error: unknown): void } | undefined;
  isAlive = true;

  constructor() {
    const end = (error: unknown): void => {
      this.isAlive = false;
      this.job?.reject(error);
    };
    this.worker.on("message", (reply: PlanningReply) => this.job?.resolve(reply));
    this.worker.on("error", end);
    this.worker.on("exit", () => end(new RumoError("unavailable", "CLOSED", "The planning thread has ended.")));
  }

  async plan(catalog: Catalog, { facts, ...request }: PlanningRequest): Promise<PlanningResult> {
    const snapshot = catalog === this.catalog ? undefined : snapshotCatalog(catalog);
    const reply = await new Promise<PlanningReply>((resolve, reject) => {
      this.job = { resolve, reject };
      this.worker.postMessage({ snapshot, request, facts: encodeValue(facts) } satisfies PlanningJob);
      this.catalog = catalog;
    });
    if ("planning" in reply) return reply.planning;
    throw new RumoError(reply.refusal.kind, reply.refusal.code, reply.refusal.message);
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
